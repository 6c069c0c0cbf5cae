#pragma once

// Parts, the objects made of them, and their names.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/support/error.hpp>

namespace mentalese::hlot {

/// A part, by its position in the alphabet.
using Part = std::uint16_t;  // g++ 12 warns wrongly when it orders vectors of bytes
/// A set of parts, a bit for each.
using PartSet = std::uint64_t;
/// A row of parts.
using Object = std::vector<Part>;

/// The most parts of an alphabet.
inline constexpr std::size_t max_parts = 64;
/// The most slots of an object, lets of a program, and subtractions from a set.
inline constexpr std::size_t max_length = 32;

/// The set of one part.
constexpr PartSet only(std::size_t part) { return PartSet{1} << part; }

/// The object seen from its other end.
inline Object reversed(const Object& object) { return {object.rbegin(), object.rend()}; }

namespace detail {

inline constexpr std::string_view list_separators = ",;";
inline constexpr std::string_view part_separators = " \t-";

// The pieces between separators, without padding. Blank ones are left out.
inline std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    std::string_view piece = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
    piece.remove_prefix(std::min(piece.find_first_not_of(" \t"), piece.size()));
    if (!piece.empty()) pieces.emplace_back(piece.substr(0, piece.find_last_not_of(" \t") + 1));
  }
  return pieces;
}

inline std::vector<std::string> utf8_characters(std::string_view text) {
  std::vector<std::string> characters;
  for (const char byte : text) {
    const bool continues = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
    if (characters.empty() || !continues) characters.emplace_back();
    characters.back() += byte;
  }
  return characters;
}

// Text for a message: short, and on one line.
inline std::string excerpt(std::string_view text) {
  std::string result;
  for (const std::string& character : utf8_characters(text)) {
    if (result.size() >= 60) return result + "...";
    result += static_cast<unsigned char>(character[0]) < ' ' ? " " : character;
  }
  return result;
}

}  // namespace detail

/// The names of the parts.
class Alphabet {
 public:
  /// Reads `abcde` as a part for each character, and `ga,ti,wo` as three parts.
  explicit Alphabet(std::string_view text = "abcde")
      : names_(text.find_first_of(",; ") == std::string_view::npos ? detail::utf8_characters(text)
                                                                   : detail::split(text, ",; ")) {
    if (names_.empty() || names_.size() > max_parts) {
      throw Error("an alphabet must have from 1 to ", max_parts, " parts, but has ", size());
    }
    for (const std::string& name : names_) {
      const auto forbidden = [](unsigned char c) { return c < ' ' || c == '-' || c == '"'; };
      if (std::any_of(name.begin(), name.end(), forbidden)) {
        throw Error("the name of a part cannot hold '-', '\"' or a control character");
      }
      if (std::count(names_.begin(), names_.end(), name) > 1) {
        throw Error("the part '", name, "' is in the alphabet twice");
      }
      letters_ = letters_ && detail::utf8_characters(name).size() == 1;
    }
  }

  /// The number of parts.
  [[nodiscard]] std::size_t size() const { return names_.size(); }
  /// Every part.
  [[nodiscard]] PartSet all() const { return ~PartSet{0} >> (max_parts - size()); }

  /// The name of a part.
  [[nodiscard]] const std::string& name(Part part) const {
    if (part >= size()) throw Error("the alphabet has no part number ", part);
    return names_[part];
  }

  /// An object as `object` reads it.
  [[nodiscard]] std::string spell(const Object& object) const {
    std::string text;
    for (const Part part : object) text += (letters_ || text.empty() ? "" : "-") + name(part);
    return text;
  }

  /// Reads names joined by hyphens or spaces, as in `ga-ti-ga`. If every name is one character they
  /// may be run together. Letter case counts only where it tells two parts apart.
  [[nodiscard]] Object object(std::string_view text) const {
    Object parts;
    for (const std::string& word : detail::split(text, detail::part_separators)) {
      for (const std::string& name : letters_ ? detail::utf8_characters(word) : std::vector{word}) {
        parts.push_back(find(name, text));
      }
    }
    if (parts.empty()) throw Error("an object must have at least one part");
    return parts;
  }

  /// Reads objects separated by commas or semicolons.
  [[nodiscard]] std::vector<Object> objects(std::string_view text) const {
    std::vector<Object> result;
    for (const std::string& piece : detail::split(text, detail::list_separators)) {
      result.push_back(object(piece));
    }
    return result;
  }

 private:
  [[nodiscard]] Part find(const std::string& name, std::string_view object) const {
    const auto alike = [&](const std::string& known) { return same_name(known, name); };
    auto found = std::find(names_.begin(), names_.end(), name);
    if (found == names_.end() && std::count_if(names_.begin(), names_.end(), alike) == 1) {
      found = std::find_if(names_.begin(), names_.end(), alike);
    }
    if (found == names_.end()) {
      throw Error("unknown part '", detail::excerpt(name), "' in '", detail::excerpt(object),
                  "': the parts are ", listed(names_), letters_ ? "" : " (join them with '-')");
    }
    return static_cast<Part>(found - names_.begin());
  }

  std::vector<std::string> names_;
  bool letters_ = true;
};

}  // namespace mentalese::hlot
