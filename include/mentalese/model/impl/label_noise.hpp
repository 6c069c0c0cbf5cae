#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include <mentalese/model/label_noise.hpp>
#include <mentalese/support/prebuilt.hpp>

namespace mentalese {

MENTALESE_INLINE LabelScore::LabelScore(const Labels& labels, const LabelNoise& noise,
                                        std::size_t sets_seen)
    : inputs_(labels.size()), truth_(labels.bits()) {
  noise.check();
  if (sets_seen > labels.sets()) {
    throw Error("the list has ", labels.sets(), " sets, fewer than the ", sets_seen, " asked for");
  }
  bytes_.resize((labels.start(sets_seen) + 7) / 8);
  for (std::size_t set = 0; set < sets_seen; ++set) {
    for (std::size_t i = labels.start(set); i < labels.start(set + 1); ++i) {
      const double weight = noise.memory(labels[i], sets_seen - set);
      const std::array terms{weight * std::log(noise.probability(labels[i], false)),
                             weight * std::log(noise.probability(labels[i], true))};
      (labels[i] ? perfect_[1] : perfect_[0]) += labels[i] ? terms[1] : terms[0];
      for (std::size_t byte = 0; byte < 256; ++byte)
        bytes_[i / 8][byte] += terms[(byte >> (i % 8)) & 1U];
    }
  }
  for (const auto& table : bytes_) upper_bound_ += *std::max_element(table.begin(), table.end());
}

}  // namespace mentalese
