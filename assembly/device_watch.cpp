// Finds out whether an array on a device has changed, without bringing it to the host.
#include <gemcut/assembly/buffers.hpp>
#include <gemcut/assembly/device_watch.hpp>
#include <gemcut/gem/arrays.hpp>

namespace gemcut::assembly {
namespace {

using backends::DeviceArray;

/// Integers are compared, since as reals 0 would equal -0, and a NaN would differ from itself.
constexpr gem::DType word = gem::DType::int32;

arrays::Array words(const char* name) {
  return arrays::placeholder(name, {arrays::size("n")}, word);
}

DeviceArray as_words(const DeviceArray& array) {
  return {array.accelerator(), word, std::int64_t(bytes_of(array) / size_of(word)), array.memory()};
}

/// For the kernels here, which have none of the loops that a user's choices name.
backends::Options on_same_device(const backends::Options& options) {
  return {.device = options.device, .accelerator = options.accelerator, .mapping = options.mapping};
}

}  // namespace

DeviceWatch::DeviceWatch(const backends::Options& options)
    : compare_({{"differ", arrays::astype(arrays::any(words("now") != words("old")), word)}},
               on_same_device(options)),
      copy_({{"old", words("now")}}, on_same_device(options)),
      answer_(*options.accelerator, word, 1) {}

bool DeviceWatch::differ(const DeviceArray& now, const DeviceArray& old) const {
  compare_({{"now", as_words(now)}, {"old", as_words(old)}, {"differ", answer_}});
  std::array<std::int32_t, 1> answer{};
  answer_.read(answer);
  return answer[0] != 0;
}

void DeviceWatch::copy(const DeviceArray& now, const DeviceArray& old) const {
  copy_({{"now", as_words(now)}, {"old", as_words(old)}});
}

}  // namespace gemcut::assembly
