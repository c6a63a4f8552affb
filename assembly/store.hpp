// Memory for the arrays that kernels stream through.
#pragma once

#include <map>
#include <memory>
#include <string>

namespace gemcut::assembly {

/// The arrays that the kernels of one part share, by name.
class Store {
 public:
  bool contains(const std::string& name) const { return arrays_.contains(name); }

  /// It is made when it is first asked for: zeroed, aligned, and in huge pages if it is large.
  std::shared_ptr<std::byte> array(const std::string& name, std::size_t bytes);

  std::size_t bytes() const { return bytes_; }

 private:
  std::map<std::string, std::shared_ptr<std::byte>> arrays_;
  std::size_t bytes_ = 0;
};

}  // namespace gemcut::assembly
