#pragma once

// Expressions as bytes, to pass between processes of one program. To store them, use text.

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <mentalese/expression/expression.hpp>

namespace mentalese {

/// The expressions as bytes.
inline std::string pack(std::span<const Expression> expressions) {
  std::string bytes;
  for (const Expression& expression : expressions) {
    bytes.append(reinterpret_cast<const char*>(expression.nodes().data()),
                 expression.nodes().size_bytes());
  }
  return bytes;
}

/// Reverses `pack`, for the same grammar in the same build.
inline std::vector<Expression> unpack(const RuleTable& table, std::string_view bytes) {
  std::vector<Expression> expressions;
  while (!bytes.empty()) {
    Node root{};
    if (bytes.size() >= sizeof root) std::memcpy(&root, bytes.data(), sizeof root);
    const std::size_t length = root.size * sizeof root;
    if (length == 0 || length > bytes.size()) throw Error("these bytes are not packed expressions");
    std::vector<Node> nodes(root.size);
    std::memcpy(nodes.data(), bytes.data(), length);
    expressions.emplace_back(table, std::move(nodes));
    bytes.remove_prefix(length);
  }
  return expressions;
}

}  // namespace mentalese
