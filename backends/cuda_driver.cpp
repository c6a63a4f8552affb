// The driver for CUDA. Its two libraries are loaded when they are first needed, so a program that
// is built with it also runs where they are missing. Work goes to the default stream of the
// device's primary context, which is that of CUDA's runtime too.
#include <limits>
#include <mutex>

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <gemcut/backends/cache.hpp>
#include <gemcut/backends/driver.hpp>
#include <gemcut/gem/error.hpp>

// The headers make some names macros for their versions, as `cuMemAlloc` is for `cuMemAlloc_v2`.
#define GEMCUT_TEXT(name) #name
#define GEMCUT_CALL(library, name, ...) check(GEMCUT_FIND(library, name)(__VA_ARGS__), #name)
#define GEMCUT_FIND(library, name)                                               \
  [] {                                                                           \
    static const auto function =                                                 \
        reinterpret_cast<decltype(&(name))>(find(library(), GEMCUT_TEXT(name))); \
    return function;                                                             \
  }()

namespace gemcut::backends {
namespace {

void* cuda() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return library;
}

void* nvrtc() {
  static void* const library = dlopen(GEMCUT_NVRTC_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw EnvironmentError("cannot load CUDA's compiler, " GEMCUT_NVRTC_LIBRARY);
  }
  return library;
}

void* find(void* library, const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) throw EnvironmentError(fmt::format("CUDA's libraries lack {}", name));
  return function;
}

void check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  GEMCUT_FIND(cuda, cuGetErrorName)(result, &name);
  throw EnvironmentError(
      fmt::format("CUDA's {} failed with {}", call, name != nullptr ? name : "an unknown code"));
}

void check(nvrtcResult result, const char* call) {
  if (result == NVRTC_SUCCESS) return;
  throw EnvironmentError(fmt::format("CUDA's {} failed with {}", call,
                                     GEMCUT_FIND(nvrtc, nvrtcGetErrorString)(result)));
}

CUdeviceptr address_of(void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

/// Makes a context the thread's for as long as it lives.
class Current {
 public:
  explicit Current(CUcontext context) { GEMCUT_CALL(cuda, cuCtxPushCurrent, context); }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() { GEMCUT_FIND(cuda, cuCtxPopCurrent)(&popped_); }

 private:
  CUcontext popped_ = nullptr;
};

/// Calls `release` after the queued work. At exit CUDA may have ended first, and freed it all.
template <class Release>
std::shared_ptr<void> owning(void* object, CUcontext context, Release release) {
  return {object, [=](void* own) {
            try {
              const Current current{context};
              GEMCUT_CALL(cuda, cuStreamSynchronize, nullptr);
              release(own);
            } catch (const EnvironmentError&) {
              return;
            }
          }};
}

class CudaDriver final : public Driver {
 public:
  explicit CudaDriver(int number) {
    GEMCUT_CALL(cuda, cuDeviceGet, &device_, number);
    std::array<char, 256> name{};
    GEMCUT_CALL(cuda, cuDeviceGetName, name.data(), int(name.size()) - 1, device_);
    info = {Device::cuda,
            name.data(),
            true,
            {false, 0, attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
             attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
             attribute(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY)}};
  }

  Memory allocate(std::size_t bytes) const override {
    const Current current{context()};
    CUdeviceptr address = 0;
    GEMCUT_CALL(cuda, cuMemAlloc, &address, bytes);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return owning(reinterpret_cast<void*>(address), context(),
                  [](void* own) { GEMCUT_CALL(cuda, cuMemFree, address_of(own)); });
  }

  Memory adopt(void* memory, std::size_t bytes) const override {
    const Current current{context()};
    // These serve every allocator, and are zero for a pointer that CUDA does not know.
    std::array wanted{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    CUdeviceptr first = 0;
    std::size_t size = 0;
    std::array<void*, 2> places{&first, &size};
    GEMCUT_CALL(cuda, cuPointerGetAttributes, wanted.size(), wanted.data(), places.data(),
                address_of(memory));
    if (size == 0) throw InputError("a pointer is not to memory that CUDA knows");
    if (address_of(memory) - first + bytes > size) {
      throw InputError(fmt::format("a CUDA pointer has fewer than {} bytes after it", bytes));
    }
    return {Memory{}, memory};
  }

  void zero(void* memory, std::size_t bytes) const override {
    const Current current{context()};
    GEMCUT_CALL(cuda, cuMemsetD8Async, address_of(memory), 0, bytes, nullptr);
  }

  void write(void* memory, const void* from, std::size_t bytes) const override {
    const Current current{context()};
    GEMCUT_CALL(cuda, cuMemcpyHtoD, address_of(memory), from, bytes);
  }

  void read(void* memory, void* to, std::size_t bytes) const override {
    const Current current{context()};
    GEMCUT_CALL(cuda, cuMemcpyDtoH, to, address_of(memory), bytes);
  }

  Module load(const std::string& source) const override {
    const std::string binary =
        compile_cuda(source, 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                 attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    const Current current{context()};
    CUmodule module = nullptr;
    GEMCUT_CALL(cuda, cuModuleLoadData, &module, binary.data());
    return owning(module, context(),
                  [](void* own) { GEMCUT_CALL(cuda, cuModuleUnload, static_cast<CUmodule>(own)); });
  }

  void launch(void* module, const std::string& name, std::span<Operand> operands,
              std::int64_t groups, std::array<int, 3> shape) const override {
    if (groups > std::numeric_limits<int>::max()) {
      throw UnsupportedError(fmt::format("{} groups are past CUDA's limit of 2^31 - 1", groups));
    }
    const Current current{context()};
    CUfunction function = nullptr;
    GEMCUT_CALL(cuda, cuModuleGetFunction, &function, static_cast<CUmodule>(module), name.c_str());
    std::vector<void*> places;
    for (Operand& operand : operands) {
      places.push_back(operand.memory != nullptr ? static_cast<void*>(&operand.memory)
                                                 : &operand.size);
    }
    GEMCUT_CALL(cuda, cuLaunchKernel, function, unsigned(groups), 1, 1, shape[0], shape[1],
                shape[2], 0, nullptr, places.data(), nullptr);
  }

  void finish() const override {
    const Current current{context()};
    GEMCUT_CALL(cuda, cuStreamSynchronize, nullptr);
  }

 private:
  int attribute(CUdevice_attribute which) const {
    int value = 0;
    GEMCUT_CALL(cuda, cuDeviceGetAttribute, &value, which, device_);
    return value;
  }

  /// A context takes memory on its device, so one that is only listed gets none.
  CUcontext context() const {
    std::call_once(has_context_,
                   [&] { GEMCUT_CALL(cuda, cuDevicePrimaryCtxRetain, &context_, device_); });
    return context_;
  }

  CUdevice device_ = 0;
  mutable std::once_flag has_context_;
  mutable CUcontext context_ = nullptr;
};

}  // namespace

std::vector<Accelerator> find_cuda_devices() {
  if (cuda() == nullptr) return {};
  const CUresult started = GEMCUT_FIND(cuda, cuInit)(0);
  if (started == CUDA_ERROR_NO_DEVICE) return {};
  check(started, "cuInit");
  int count = 0;
  GEMCUT_CALL(cuda, cuDeviceGetCount, &count);
  std::vector<Accelerator> found;
  for (int number = 0; number < count; ++number) {
    found.emplace_back(std::make_shared<CudaDriver>(number));
  }
  return found;
}

std::string compile_cuda(const std::string& source, int architecture) {
  int major = 0;
  int minor = 0;
  GEMCUT_CALL(nvrtc, nvrtcVersion, &major, &minor);
  const std::string flag = fmt::format("--gpu-architecture=sm_{}", architecture);
  return remembered("cubin", fmt::format("{}.{} {}\n{}", major, minor, flag, source), [&] {
    nvrtcProgram program = nullptr;
    GEMCUT_CALL(nvrtc, nvrtcCreateProgram, &program, source.c_str(), "gemcut.cu", 0, nullptr,
                nullptr);
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner{
        &program, GEMCUT_FIND(nvrtc, nvrtcDestroyProgram)};
    const char* flags = flag.c_str();
    std::size_t size = 0;
    if (GEMCUT_FIND(nvrtc, nvrtcCompileProgram)(program, 1, &flags) != NVRTC_SUCCESS) {
      GEMCUT_CALL(nvrtc, nvrtcGetProgramLogSize, program, &size);
      std::vector<char> log(size + 1);
      GEMCUT_CALL(nvrtc, nvrtcGetProgramLog, program, log.data());
      throw EnvironmentError(fmt::format("the CUDA compiler failed:\n{}", log.data()));
    }
    GEMCUT_CALL(nvrtc, nvrtcGetCUBINSize, program, &size);
    std::string binary(size, '\0');
    GEMCUT_CALL(nvrtc, nvrtcGetCUBIN, program, binary.data());
    return binary;
  });
}

}  // namespace gemcut::backends
