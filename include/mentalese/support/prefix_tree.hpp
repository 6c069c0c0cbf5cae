#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

namespace mentalese::detail {

// The prefixes of some sequences, by number. The empty one is 0, and each comes after its parent.
// It keeps a link for each prefix and symbol, so that following one takes no branch.
template <class Symbol>
class PrefixTree {
 public:
  template <class Sequence>
  void add_symbols(const Sequence& sequence) {
    for (const Symbol& symbol : sequence) {
      if (column(symbol) != 0) continue;
      symbols_.push_back(symbol);
      if constexpr (is_byte) columns_[static_cast<unsigned char>(symbol)] = symbols_.size();
      links_.push_back(0);
    }
  }

  // Gives the sequence's number. The symbols of all sequences must be added before any sequence is.
  template <class Sequence>
  std::size_t add(const Sequence& sequence) {
    std::size_t at = 0;
    for (const Symbol& symbol : sequence) {
      const std::size_t link = at * width() + column(symbol);
      if (links_[link] == 0) {
        links_[link] = size();
        parents_.push_back(at);
        links_.resize(size() * width());
      }
      at = links_[link];
    }
    return at;
  }

  // The longest prefix of `sequence` that is here, and how many symbols come after it.
  template <class Sequence>
  [[nodiscard]] std::pair<std::size_t, std::size_t> find(const Sequence& sequence) const {
    std::size_t at = 0;
    std::size_t excess = std::size(sequence);
    for (const Symbol& symbol : sequence) {
      const std::size_t next = links_[at * width() + column(symbol)];
      if (next == 0) break;
      at = next;
      --excess;
    }
    return {at, excess};
  }

  [[nodiscard]] std::size_t size() const { return parents_.size(); }
  [[nodiscard]] std::size_t parent(std::size_t prefix) const { return parents_[prefix]; }

 private:
  static constexpr bool is_byte = std::is_integral_v<Symbol> && sizeof(Symbol) == 1;

  [[nodiscard]] std::size_t width() const { return symbols_.size() + 1; }

  // From 1, and 0 for a symbol that no sequence has.
  [[nodiscard]] std::size_t column(const Symbol& symbol) const {
    if constexpr (is_byte) {
      return columns_[static_cast<unsigned char>(symbol)];
    } else {
      const auto found = std::find(symbols_.begin(), symbols_.end(), symbol);
      return found == symbols_.end() ? 0 : static_cast<std::size_t>(found - symbols_.begin()) + 1;
    }
  }

  std::vector<Symbol> symbols_;
  std::array<std::size_t, is_byte ? 256 : 0> columns_{};
  std::vector<std::size_t> parents_{0};
  std::vector<std::size_t> links_{0};  // 0 is none
};

}  // namespace mentalese::detail
