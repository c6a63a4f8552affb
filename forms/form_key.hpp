// The key under which the cache keeps what is made from forms, found without compiling them.
#pragma once

#include <gemcut/forms/element_program.hpp>
#include <gemcut/forms/terminal.hpp>
#include <gemcut/gem/encoding.hpp>

namespace gemcut::forms {

/// Meshes and functions are known by their places in the order of creation, so a form that is built
/// again, in any process, has the same key.
///
/// There is no key for a toolkit's basis, whose code may change while its signature does not, or
/// for a macro element. Their kernels are found by their programs, which hold their tables.
class FormKey {
 public:
  FormKey(const Options& options, const Convention& convention);

  template <class... Values>
  void operator()(const Values&... values) {
    (add(values), ...);
  }

  std::optional<std::string> finish();

  /// After `finish`: all that were met, in an order that depends on the key alone.
  const std::vector<Mesh>& meshes() const { return meshes_; }
  const gem::Exprs& terminals() const { return terminals_; }

 private:
  template <gem::PlainValue T>
  void add(T value) {
    encoder_(value);
  }
  template <class T>
  void add(const std::vector<T>& items) {
    add(items.size());
    for (const T& item : items) add(item);
  }
  template <class T>
  void add(const std::optional<T>& item) {
    add(item.has_value());
    if (item) add(*item);
  }
  void add(const std::string& text) { encoder_(text); }
  void add(const Expr& expr);
  void add(const Points& points);
  void add(const Rule& rule);
  void add(const Basis& basis);
  void add(const Layout& layout);
  void add(const Mesh& mesh);
  void add(const Space& space);
  void add(const Integral& integral);
  void add(const Form& form);
  void add_terminals();

  gem::Encoder encoder_;
  gem::Exprs roots_, terminals_;
  std::vector<Mesh> meshes_;
  std::vector<const Basis*> bases_;
};

}  // namespace gemcut::forms
