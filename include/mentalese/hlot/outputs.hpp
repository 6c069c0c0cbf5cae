#pragma once

#include <array>
#include <cstddef>

#include <mentalese/evaluate/row_distribution.hpp>
#include <mentalese/hlot/program.hpp>

namespace mentalese::hlot {

/// The output distribution of a `Program`: what `row_distribution<Rules>` gives for its expression,
/// without building that.
class Outputs : public RowDistribution {
 public:
  /// Samples from `pool`, and with `orient` reverses the output half of the time.
  Outputs(const Program& program, PartSet pool, bool orient)
      : RowDistribution(orient ? run(program, pool).either_way() : run(program, pool)) {}

 private:
  static RowDistribution run(const Program& program, PartSet pool) {
    check_program(program);
    DelayedDraws draws;
    std::array<DrawnSymbol, max_length> variables;
    for (std::size_t i = 0; const Let& one : program.lets) {
      DrawnSet set(pool);
      for (const std::size_t variable : one.minus) set = set - variables[variable];
      variables[i++] = one.constant ? DrawnSymbol(*one.constant) : draws.sample(set);
    }
    DrawnRow row;
    row.reserve(program.slots.size());
    for (const Slot slot : program.slots) {
      row.push_back(slot.is_literal ? DrawnSymbol(slot.index) : variables[slot.index]);
    }
    return {draws, row};
  }
};

}  // namespace mentalese::hlot
