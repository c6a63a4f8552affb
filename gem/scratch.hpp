// Memory on the stack for short-lived containers.
#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>

namespace gemcut::gem {

/// Containers that fit in it, as those of most traversals and calls do, never allocate.
class Scratch : public std::pmr::monotonic_buffer_resource {
 public:
  Scratch() : monotonic_buffer_resource(&buffer_, sizeof(buffer_)) {}

 private:
  std::array<std::byte, 8192> buffer_;
};

}  // namespace gemcut::gem
