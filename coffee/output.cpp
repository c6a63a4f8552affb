// Grows the printer's text, and fills its gaps.
#include <algorithm>

#include <gemcut/coffee/output.hpp>

namespace gemcut::coffee {

void Output::grow(std::size_t count) {
  // Only the next stretch is zeroed, while it is in the cache. Capacity that is never touched costs
  // nothing, whereas each move of a long text faults new pages in, so it grows in large steps.
  const std::size_t used = size();
  const std::size_t wanted = used + count + std::clamp<std::size_t>(used, 64, 8192);
  if (wanted > text_.capacity() && used > 8192) {
    text_.reserve(std::min(32 * wanted, wanted + (1 << 26)));
  }
  text_.resize(wanted);
  next_ = text_.data() + used;
  end_ = text_.data() + text_.size();
}

void Output::postpone(Part part) { gaps_.push_back({size(), std::move(part)}); }

std::string Output::text_of(const Part& whole) {
  struct Draft {
    std::string text;
    std::vector<Gap> gaps;
    std::size_t copied = 0;
    std::size_t filled = 0;
  };
  const auto draft_of = [](const Part& part) {
    Output out;
    part(out);
    out.text_.resize(out.size());
    return Draft{std::move(out.text_), std::move(out.gaps_)};
  };
  Draft first = draft_of(whole);
  if (first.gaps.empty()) return std::move(first.text);

  std::string text;
  std::vector<Draft> open;
  open.push_back(std::move(first));
  while (!open.empty()) {
    Draft& draft = open.back();
    if (draft.filled == draft.gaps.size()) {
      text.append(draft.text, draft.copied);
      open.pop_back();
      continue;
    }
    const Gap& gap = draft.gaps[draft.filled++];
    text.append(draft.text, draft.copied, gap.position - draft.copied);
    draft.copied = gap.position;
    open.push_back(draft_of(gap.part));
  }
  return text;
}

}  // namespace gemcut::coffee
