#pragma once

// The first half of parsing, which knows no grammar: text to nested lists of words.

#include <cstddef>
#include <string_view>
#include <vector>

#include <mentalese/expression/expression.hpp>

namespace mentalese::detail {

// A word, or a list whose items follow it in prefix order.
struct Form {
  std::size_t position = 0;
  std::string_view word{};  // empty for a list
  std::size_t items = 0;
  std::size_t end = 0;  // the index of the form after this one and its items
};

enum class Complaint {
  none,
  empty,
  unclosed,
  unopened,
  trailing,
  too_deep,
  too_large,
  too_many_variables,
  too_ambiguous,
  mismatch
};

struct Syntax {
  std::vector<Form> forms{};
  Complaint complaint = Complaint::none;
  std::size_t position = 0;
};

constexpr void read_forms(std::string_view text, Syntax& syntax) {
  constexpr std::string_view spaces = " \t\r\n\v\f";
  constexpr std::string_view breaks = "() \t\r\n\v\f";
  std::vector<Form>& forms = syntax.forms;
  std::vector<std::size_t> open;
  const auto refuse = [&](Complaint complaint, std::size_t position) {
    syntax.complaint = complaint;
    syntax.position = position;
  };
  for (std::size_t at = text.find_first_not_of(spaces); at != std::string_view::npos;
       at = text.find_first_not_of(spaces, at + 1)) {
    if (text[at] == ')') {
      if (open.empty()) return refuse(Complaint::unopened, at);
      forms[open.back()].end = forms.size();
      open.pop_back();
      continue;
    }
    if (open.empty() && !forms.empty()) return refuse(Complaint::trailing, at);
    // No rule prints as more than five forms.
    if (forms.size() > 5 * max_expression_size) return refuse(Complaint::too_large, at);
    if (!open.empty()) ++forms[open.back()].items;
    forms.push_back({at, {}, 0, forms.size() + 1});
    if (text[at] == '(') {
      if (open.size() == max_expression_depth) return refuse(Complaint::too_deep, at);
      open.push_back(forms.size() - 1);
    } else {
      forms.back().word = text.substr(at, text.find_first_of(breaks, at) - at);
      at += forms.back().word.size() - 1;
    }
  }
  if (forms.empty()) refuse(Complaint::empty, 0);
  if (!open.empty()) refuse(Complaint::unclosed, forms[open.back()].position);
}

}  // namespace mentalese::detail
