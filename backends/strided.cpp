// Whether two of a caller's arrays share an entry.
#include <algorithm>
#include <vector>

#include <gemcut/backends/device_array.hpp>
#include <gemcut/backends/strided.hpp>

namespace gemcut::backends {

bool overlap(const Buffer& a, const Buffer& b) {
  if (a.on_device || b.on_device) {
    return a.on_device && b.on_device && DeviceArray::of(a).overlaps(DeviceArray::of(b));
  }
  if (!overlap(hull_of(a), hull_of(b))) return false;
  if (a.is_row_major() && b.is_row_major()) return true;
  std::vector<Bytes> entries;
  for (const Buffer& matrix : {a, b}) {
    for (std::int64_t i = 0; i < matrix.size(); ++i) {
      entries.push_back(entry_of(matrix, i / matrix.columns, i % matrix.columns));
    }
  }
  std::ranges::sort(entries, {}, &Bytes::data);
  const auto touch = [](const Bytes& x, const Bytes& y) { return overlap(x, y); };
  return std::ranges::adjacent_find(entries, touch) != entries.end();
}

}  // namespace gemcut::backends
