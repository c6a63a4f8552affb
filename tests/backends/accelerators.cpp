// Choosing devices, arrays that stay on them, and a toolkit's own OpenCL objects.
#if GEMCUT_TEST_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#endif

#include <future>

#include <gemcut/backends/arrays.hpp>
#include <gemcut/backends/driver.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/run.hpp"

namespace gemcut::test::backends_accelerators {
namespace {

using namespace gem;
using namespace backends;
using Reals = std::vector<double>;

Program doubling() {
  const Index i{size("n")};
  const Expr pick = index_array("pick", {i.extent()}, i.extent());
  return {{add_to(variable("y", {i.extent()})(i), 2 * variable("x", {i.extent()})(pick(i)))}};
}

/// A GPU that does nothing.
struct Pretence final : Driver {
  static Accelerator of(Device kind, bool has_doubles = true) {
    const auto driver = std::make_shared<Pretence>();
    driver->info = {kind, "Pocket GPU", has_doubles, {}};
    return Accelerator{driver};
  }
  Memory allocate(std::size_t) const override { return {}; }
  Memory adopt(void* memory, std::size_t) const override { return {Memory{}, memory}; }
  void zero(void*, std::size_t) const override {}
  void write(void*, const void*, std::size_t) const override {}
  void read(void*, void*, std::size_t) const override {}
  Module load(const std::string&) const override { return {}; }
  void launch(void*, const std::string&, std::span<Operand>, std::int64_t,
              std::array<int, 3>) const override {}
  void finish() const override {}
};

TEST_CASE("Parts of one CUDA allocation may be an input and an output unless they meet",
          "[backends]") {
  const Accelerator gpu = Pretence::of(Device::cuda);
  const Executable add = compile(doubling(), {.device = Device::cuda, .accelerator = gpu});
  Reals memory(4);
  const auto call_with_y_at = [&](int first) {
    add({{"n", 2},
         {"x", DeviceArray{gpu, DType::float64, 2, memory.data()}},
         {"y", DeviceArray{gpu, DType::float64, 2, &memory[first]}},
         {"pick", std::vector{0, 1}}});
  };
  CHECK_NOTHROW(call_with_y_at(2));
  CHECK_REFUSED(InputError, "overlaps", call_with_y_at(1));
}

TEST_CASE("Asking for CUDA where there is none is a clear error", "[backends]") {
  const ScopedVariable hidden{"CUDA_VISIBLE_DEVICES", ""};
  CHECK_REFUSED(EnvironmentError, "CUDA", compile(doubling(), {.device = Device::cuda}));
}

#if GEMCUT_TEST_CUDA
TEST_CASE("NVRTC gives a binary or its log", "[backends]") {
  CHECK(compile_cuda("extern \"C\" __global__ void f(double* y) { *y = 1; }", 90).substr(1, 3) ==
        "ELF");
  CHECK_REFUSED(EnvironmentError, "\"nonsense\" is undefined",
                compile_cuda("__global__ void f() { nonsense; }", 90));
}
#endif

#if GEMCUT_TEST_OPENCL
Reals contents(const DeviceArray& array) {
  Reals values(array.size());
  array.read(values);
  return values;
}

TEST_CASE("A device is chosen by a part of its name", "[backends]") {
  const Accelerator last = Accelerator::all(Device::opencl).back();
  const ScopedVariable wanted{"GEMCUT_DEVICE", last.info().name.substr(1)};
  CHECK(Accelerator::usual(Device::opencl).info().name == last.info().name);
  const ScopedVariable unknown{"GEMCUT_DEVICE", "abacus"};
  CHECK_REFUSED(EnvironmentError, last.info().name, Accelerator::usual(Device::opencl));
  CHECK_REFUSED(InputError, "not of the kind",
                compile(doubling(), {.device = Device::cuda, .accelerator = last}));
}

TEST_CASE("An array program finds its sizes from arrays on a device", "[backends]") {
  const arrays::Array x = arrays::placeholder("x", {size("n"), 2});
  const arrays::NamedArrays outputs{{"y", arrays::einsum("ei,ei->e", {x, x})}};
  const Accelerator device = Accelerator::usual(Device::opencl);
  const DeviceArray from{device, Reals{1, 2, 3, 4}}, to{device, DType::float64, 2};
  arrays::compile(outputs, {.device = Device::opencl})({{"x", from}, {"y", to}});
  CHECK(contents(to) == Reals{5, 25});
  CHECK_REFUSED(InputError, "on a device", arrays::compile(outputs)({{"x", from}, {"y", to}}));
  CHECK_REFUSED(InputError, "on a device", arrays::data("x", from));
}

TEST_CASE("Arrays stay on a device between calls and are checked", "[backends]") {
  const Accelerator device = Accelerator::usual(Device::opencl);
  const Executable add = compile(doubling(), {.device = Device::opencl});
  const std::vector<int> picks{2, 0, 0};
  const DeviceArray x{device, Reals{1, 2, 3}}, y{device, DType::float64, 3}, pick{device, picks};
  add({{"n", 3}, {"x", x}, {"y", y}, {"pick", pick}});
  add({{"n", 3}, {"x", Reals{10, 0, 0}}, {"y", y}, {"pick", picks}});
  CHECK(contents(y) == Reals{6, 22, 22});

  CHECK_REFUSED(InputError, "overlaps",
                add({{"n", 3}, {"x", DeviceArray{y}}, {"y", y}, {"pick", pick}}));
  CHECK_REFUSED(InputError, "has 3 entries", add({{"n", 2}, {"x", x}, {"y", y}, {"pick", pick}}));
  CHECK_REFUSED(InputError, "the kernel runs on the host",
                compile(doubling())({{"n", 3}, {"x", x}, {"y", y}, {"pick", pick}}));
  CHECK_REFUSED(InputError, "it is given 2 float64", x.write(Reals(2)));
  pick.write(std::vector{0, 3, 0});
  CHECK_REFUSED(InputError, "has 3 at position 1",
                add({{"n", 3}, {"x", x}, {"y", y}, {"pick", pick}}));
  CHECK(contents(y) == Reals{6, 22, 22});
}

TEST_CASE("A kernel runs in a toolkit's own queue on its own buffer", "[backends]") {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr) == CL_SUCCESS);
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, id, 0, nullptr);
  Reals values{1, 1};
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 16, values.data(), nullptr);

  const Accelerator own = Accelerator::of_queue(queue), usual = Accelerator::usual(Device::opencl);
  const DeviceArray y{own, DType::float64, 2, memory};
  const auto call = [&](const Accelerator& where) {
    compile(doubling(), {.device = Device::opencl, .accelerator = where})(
        {{"n", 2}, {"x", Reals{1, 2}}, {"y", y}, {"pick", std::vector{1, 0}}});
  };
  call(own);
  clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 16, values.data(), 0, nullptr, nullptr);
  CHECK(values == Reals{5, 3});
  CHECK(Accelerator::of_queue(queue) == own);
  CHECK_REFUSED(InputError, "is null", Accelerator::of_queue(nullptr));
  CHECK_REFUSED(InputError, "is null", DeviceArray(own, DType::float64, 2, nullptr));
  CHECK(contents(DeviceArray{own, DType::float64, 0, nullptr}).empty());
  CHECK_REFUSED(InputError, "on another accelerator", call(usual));
  CHECK_REFUSED(InputError, "has 16 bytes, but needs 24",
                DeviceArray(own, DType::float64, 3, memory));
  CHECK_REFUSED(InputError, "another context", DeviceArray(usual, DType::float64, 2, memory));
  clReleaseMemObject(memory);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

TEST_CASE("Sub-buffers overlap where their entries do", "[backends]") {
  const Accelerator device = Accelerator::usual(Device::opencl);
  const DeviceArray whole{device, DType::float64, 2048};
  const auto part = [&](std::size_t first, std::int64_t count) {
    const cl_buffer_region region{8 * first, 8 * std::size_t(count)};
    cl_mem memory = clCreateSubBuffer(static_cast<cl_mem>(whole.memory()), CL_MEM_READ_WRITE,
                                      CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
    DeviceArray array{device, DType::float64, count, memory};
    clReleaseMemObject(memory);
    return array;
  };
  CHECK(part(512, 2).overlaps(whole));
  CHECK(part(0, 513).overlaps(part(512, 512)));
  CHECK_FALSE(part(0, 512).overlaps(part(512, 512)));
  CHECK_FALSE(part(512, 512).overlaps(part(0, 512)));
  CHECK_FALSE(part(0, 512).overlaps(DeviceArray{device, DType::float64, 512}));
}

TEST_CASE("An array that is too large for a device is refused", "[backends]") {
  CHECK_REFUSED(EnvironmentError, "8796093022208 bytes, but the device",
                DeviceArray(Accelerator::usual(Device::opencl), DType::float64, 1LL << 40));
}

TEST_CASE("Threads share an accelerator and a kernel's scratch", "[backends]") {
  const arrays::Array x = arrays::placeholder("x", {size("n")});
  const arrays::Kernel total =
      arrays::compile({{"y", arrays::sum(x)}}, {.device = Device::opencl, .mapping = Mapping::gpu});
  const auto wrong_sums = [&](int count) {
    const Accelerator device = Accelerator::usual(Device::opencl);
    const DeviceArray ones{device, Reals(count, 1)}, y{device, DType::float64, 1};
    int wrong = 0;
    for (int round = 0; round < 5; ++round) {
      total({{"x", ones}, {"y", y}});
      wrong += int{contents(y)[0] != count};
    }
    return wrong;
  };
  std::vector<std::future<int>> others;
  for (const int count : {1, 300, 70'000}) {
    others.push_back(std::async(std::launch::async, wrong_sums, count));
  }
  for (auto& other : others) CHECK(other.get() == 0);
}

TEST_CASE("The environment may choose the mapping, unless the options do", "[backends]") {
  const auto has_groups = [](const char* wanted, Mapping mapping = Mapping::automatic) {
    const ScopedVariable variable{"GEMCUT_MAPPING", wanted};
    const Options options{
        .device = Device::opencl, .accelerator = Pretence::of(Device::opencl), .mapping = mapping};
    return occurrences(compile(doubling(), options).source(), "get_local_id") > 0;
  };
  CHECK(has_groups("gpu"));
  CHECK(!has_groups("cpu"));
  CHECK(has_groups("cpu", Mapping::gpu));
  CHECK_REFUSED(EnvironmentError, "$GEMCUT_MAPPING is 'fast'", has_groups("fast"));
}

TEST_CASE("An OpenCL build's log is in its error", "[backends]") {
  CHECK_REFUSED(EnvironmentError, "nonsense",
                Accelerator::usual(Device::opencl).driver().load("kernel void f() { nonsense; }"));
}
#endif

TEST_CASE("Doubles are refused on a device without them", "[backends]") {
  const Options options{.device = Device::opencl,
                        .accelerator = Pretence::of(Device::opencl, false)};
  CHECK_REFUSED(UnsupportedError, "'Pocket GPU' has no double precision",
                compile(doubling(), options));
  const Expr x = variable("x", {}, DType::float32);
  CHECK_THAT(compile({{assign(variable("y", {}, DType::float32), 0.1 * x)}}, options).source(),
             !has("double"));
}

}  // namespace
}  // namespace gemcut::test::backends_accelerators
