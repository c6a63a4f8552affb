// Memory for the arrays that kernels stream through.
#include <sys/mman.h>

#include <gemcut/assembly/store.hpp>

namespace gemcut::assembly {

std::shared_ptr<std::byte> Store::array(const std::string& name, std::size_t bytes) {
  if (contains(name)) return arrays_.at(name);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc{};
  madvise(memory, bytes, MADV_HUGEPAGE);  // Only a hint, so its failure does not matter.
  const std::shared_ptr<std::byte> array{static_cast<std::byte*>(memory),
                                         [bytes](std::byte* start) { munmap(start, bytes); }};
  bytes_ += bytes;
  return arrays_[name] = array;
}

}  // namespace gemcut::assembly
