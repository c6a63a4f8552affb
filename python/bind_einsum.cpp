// Binds the einsum of NumPy arrays. It reads them through the buffer protocol, which is the
// quickest way that needs none of NumPy's headers.
#include "bind_einsum.hpp"

#include <deque>

#include <nanobind/stl/string_view.h>

#include <gemcut/backends/array/einsum_cache.hpp>
#include <gemcut/gem/error.hpp>

namespace gemcut::python {
namespace {

namespace nb = nanobind;
using arrays::View;
using gem::DType;

class Exported {
 public:
  Exported(nb::handle array, int flags)
      : is_held_(PyObject_GetBuffer(array.ptr(), &buffer_, flags) == 0) {
    if (!is_held_) PyErr_Clear();
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() {
    if (is_held_) PyBuffer_Release(&buffer_);
  }

  std::byte* data() const { return static_cast<std::byte*>(buffer_.buf); }

  /// If the entries are aligned, and of one of gem's dtypes in this machine's byte order.
  std::optional<View> view() const {
    const auto dtype = is_held_ ? dtype_of_entries() : std::nullopt;
    if (!dtype || reinterpret_cast<std::uintptr_t>(data()) % size_of(part_type(*dtype)) != 0) {
      return std::nullopt;
    }
    View view{data(), *dtype, false};
    for (int axis = 0; axis < buffer_.ndim; ++axis) {
      if (buffer_.strides[axis] % buffer_.itemsize != 0) return std::nullopt;
      view.add_axis({buffer_.shape[axis], buffer_.strides[axis] / buffer_.itemsize});
    }
    return view;
  }

 private:
  std::optional<DType> dtype_of_entries() const {
    const std::string_view format = buffer_.format;
    if (format == "d") return DType::float64;
    if (format == "f") return DType::float32;
    if (format == "Zd") return DType::complex128;
    if (format == "Zf") return DType::complex64;
    if (format == "?") return DType::boolean;
    if (format != "i" && format != "l" && format != "q") return std::nullopt;
    return buffer_.itemsize == 4 ? DType::int32 : DType::int64;
  }

  Py_buffer buffer_{};
  bool is_held_;
};

class Einsum {
 public:
  explicit Einsum(std::string_view target)
      : cache_(options_for(target)), ndarray_(nb::module_::import_("numpy").attr("ndarray")) {
    for (std::size_t k = 0; k < dtypes_.size(); ++k) {
      dtypes_[k] = nb::module_::import_("numpy").attr("dtype")(name_of(static_cast<DType>(k)));
    }
  }

  /// None if an operand must first be converted.
  nb::object operator()(std::string_view subscripts, const nb::tuple& arrays) {
    std::deque<Exported> exported;
    std::vector<View> operands;
    operands.reserve(arrays.size());
    for (const nb::handle array : arrays) {
      if (!array.type().is(ndarray_)) return nb::none();
      const auto view = exported.emplace_back(array, PyBUF_RECORDS_RO).view();
      if (!view) return nb::none();
      operands.push_back(*view);
    }
    const auto plan = plan_for(subscripts, operands);
    const nb::object result = allocate(plan->result());
    const Exported written{result, PyBUF_STRIDED};
    {
      const nb::gil_scoped_release release;
      plan->run(operands, written.data());
    }
    return plan->result().axes().empty() ? result[nb::tuple()] : result;
  }

  std::size_t kernel_count() const { return cache_.kernel_count(); }

 private:
  static backends::Options options_for(std::string_view target) {
    backends::Options options = arrays::default_options();
    try {
      options.device = backends::parse_target(target);
    } catch (const InputError& error) {
      throw nb::value_error(error.what());
    }
    return options;
  }

  std::shared_ptr<const arrays::EinsumPlan> plan_for(std::string_view subscripts,
                                                     std::span<const View> operands) {
    try {
      const nb::gil_scoped_release release;
      return cache_.plan(subscripts, operands);
    } catch (const InputError& error) {
      throw nb::value_error(error.what());
    }
  }

  /// NumPy aligns to 16 bytes, at which most vector stores would straddle two cache lines.
  nb::object allocate(const View& like) const {
    constexpr std::size_t line = impero::cache_line_bytes;
    constexpr std::size_t least_aligned = 4096;
    const std::size_t bytes = std::size_t(like.size()) * size_of(like.dtype);
    nb::list shape;
    for (const View::Axis& axis : like.axes()) shape.append(axis.extent);
    nb::object memory = nb::none();
    std::size_t offset = 0;
    if (bytes >= least_aligned) {
      memory = ndarray_(bytes + line, dtypes_[std::size_t(DType::boolean)]);
      offset =
          line - reinterpret_cast<std::uintptr_t>(Exported{memory, PyBUF_SIMPLE}.data()) % line;
    }
    return ndarray_(shape, dtypes_[std::size_t(like.dtype)], memory, offset, nb::none(),
                    like.is_row_major() ? "C" : "F");
  }

  arrays::EinsumCache cache_;
  nb::object ndarray_;
  std::array<nb::object, std::size_t(DType::complex128) + 1> dtypes_;
};

}  // namespace

void bind_einsum(nb::module_& module) {
  nb::class_<Einsum>(module, "Einsum")
      .def(nb::init<std::string_view>())
      .def("run", &Einsum::operator())
      .def("kernel_count", &Einsum::kernel_count);
}

}  // namespace gemcut::python
