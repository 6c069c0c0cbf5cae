#pragma once

// Runs are paused at each choice and each call, and resumed likeliest first. Those who make the
// same call share it: each of its runs is found once, and then handed to every caller. That holds
// for a call inside itself too, so a word that recurses pays once for each run, at any depth.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <mentalese/evaluate/resumption.hpp>
#include <mentalese/support/hash.hpp>
#include <mentalese/support/prebuilt.hpp>

// The state of runs that are paused, and the order in which they go on.

namespace mentalese::detail {

// The memoised calls of a run, latest first.
struct RunMemo {
  const RunMemo* earlier;
  std::size_t word;
  Shared input;
  Shared output;
  std::size_t serial;  // to hash, since addresses differ from one time to the next
};

// A run, since its call began.
struct PartRun {
  double probability = 1;
  const RunMemo* memos = nullptr;
  std::size_t steps = 0;
  std::size_t depth = 0;  // of the calls that it has made
};

struct FinishedRun {
  PartRun run;
  Shared output;  // null if it failed
  const FinishedRun* next;
};

struct PausedRun;

struct SharedCall {
  std::size_t word;
  Shared input;
  const RunMemo* memos;
  std::uint64_t hash;
  std::size_t depth;   // of its first caller, as is the next
  double probability;  // of coming here
  const FinishedRun* first = nullptr;
  const FinishedRun** end = nullptr;
  PausedRun* waiting = nullptr;  // the callers that have had all its finished runs
};

// A run that stands at `options` equally likely options from `option` on, or else at a call.
struct PausedRun {
  SharedCall* call;
  PartRun run;
  const NodeTask* task;
  std::size_t option = 0;
  std::size_t options = 1;
  SharedCall* callee = nullptr;
  const FinishedRun* const* unread = nullptr;
  PausedRun* next_waiting = nullptr;
};

// Paused runs, by the probability of the likeliest whole run that each can be part of.
class RunAgenda {
 public:
  RunAgenda() { heap_.reserve(64); }

  void add(double probability, PausedRun* paused) {
    Entry entry{probability, paused};
    if (!(entry < best_added_)) std::swap(entry, best_added_);
    if (entry.paused != nullptr) push(entry);
  }

  // The likeliest, or null if none has at least the given probability.
  PausedRun* take(double least) {
    if (!heap_.empty() && (best_added_.paused == nullptr || best_added_ < heap_.front())) {
      std::pop_heap(heap_.begin(), heap_.end());
      const Entry passed = std::exchange(best_added_, heap_.back());
      heap_.pop_back();
      if (passed.paused != nullptr) push(passed);
    }
    return best_added_.probability < least ? nullptr : std::exchange(best_added_, {}).paused;
  }

  [[nodiscard]] double mass() const {
    double sum = best_added_.mass();
    for (const Entry& entry : heap_) sum += entry.mass();
    return sum;
  }

 private:
  struct Entry {
    double probability = 0;
    PausedRun* paused = nullptr;

    bool operator<(const Entry& other) const { return probability < other.probability; }
    [[nodiscard]] double mass() const {
      return paused == nullptr ? 0 : probability * static_cast<double>(paused->options);
    }
  };

  void push(const Entry& entry) {
    heap_.push_back(entry);
    std::push_heap(heap_.begin(), heap_.end());
  }

  std::vector<Entry> heap_;
  Entry best_added_;  // kept out of the heap, since it is often the next to be taken
};

class Resumption {
 public:
  Resumption(const ResumableProgram& program, const RunLimits& limits, RunRecorder record)
      : program_(program),
        bench_(program.bench),
        limits_(limits),
        record_(record),
        max_depth_(std::min(program.max_depth, limits.steps)),
        least_(limits.least) {
    std::size_t nodes = 0;
    for (const Expression& word : program.words) nodes += word.size();
    sites_.reserve(nodes);
    for (const Expression& word : program.words) add_sites(word);
  }

  LostMass operator()() {
    root_ = call_ = find_call(program_.word, bench_.input, 0, 1).first;
    if (begin(roots_[program_.word], program_.no_variables, nullptr)) advance();
    while (work_ < limits_.choices) {
      PausedRun* const paused = agenda_.take(least_);
      if (paused == nullptr) break;
      call_ = paused->call;
      run_ = paused->run;
      ++work_;
      if (paused->callee != nullptr ? return_to(*paused) : choose(*paused)) advance();
    }
    return {failed_, cut_off(), work_ >= limits_.choices};
  }

 private:
  void add_sites(const Expression& word) {
    for (const Node& node : word.nodes()) {
      const RuleTraits& rule = program_.rules[node.rule];
      sites_.push_back({&node, &rule, rule.reliance});
    }
    Site* const root = &sites_[sites_.size() - word.size()];
    roots_.push_back(root);
    for (Site* site = root + word.size(); site-- != root;) {
      for (Site* child = site + 1; child != site + site->node->size; child += child->node->size) {
        site->reliance = std::max(site->reliance, child->reliance);
      }
    }
  }

  void schedule(PausedRun* paused) {
    double probability = paused->call->probability * paused->run.probability;
    if (paused->callee != nullptr) probability *= (*paused->unread)->run.probability;
    if (probability >= least_) return agenda_.add(probability, paused);
    dropped_ += probability * static_cast<double>(paused->options);
  }

  // Each function that gives a bool says whether the run goes on, with `task_`.
  void advance() {
    do {
      ++work_;
    } while (step());
  }

  bool step() {
    const Shared argument = std::exchange(unshared_, nullptr);
    if (task_.missing != 0) {
      return await(static_cast<std::uint32_t>(std::countr_zero(task_.missing)), task_.variables);
    }
    const RuleTraits::Form form = task_.site->rule->form;
    if (form == RuleTraits::Form::call || form == RuleTraits::Form::memoised_call) return call();
    prepare();
    bench_.script.begin(task_.replies);
    work_ += bench_.script.replies.size() / 2;
    bench_.wanted_child.reset();
    if (const Shared value = program_.primitives.apply(task_)) {
      run_.steps = limits_.steps - bench_.execution.steps_left();
      bench_.arena.release(argument);
      if (task_.parent != nullptr) unshared_ = value;
      return give(task_.parent, value);
    }
    if (bench_.script.options > 0) return open_choice();
    if (!bench_.wanted_child) return stop();
    if (form == RuleTraits::Form::primitive) {
      return await(*bench_.wanted_child, bench_.wanted_variables);
    }
    return begin(task_.site->child(*bench_.wanted_child), task_.variables, task_.parent);
  }

  void prepare() {
    bench_.execution = Execution(limits_.steps - run_.steps);
    bench_.input = call_->input;
  }

  bool await(std::uint32_t child, Shared variables) {
    task_.awaited = child;
    return begin(task_.site->child(child), variables, bench_.arena.keep(task_));
  }

  // The children that need no chance come first, so that no resumed run repeats them.
  bool begin(Site* site, Shared variables, const NodeTask* parent) {
    if (site->reliance != Reliance::chance) {
      const Shared value = evaluate(*site, variables);
      return value != nullptr && give(parent, value);
    }
    if (!spend(1)) return false;
    task_ = {site, variables, parent, nullptr, 0, 0, {}};
    Site* child = site + 1;
    for (std::uint32_t index = 0; site->rule->eager >> index != 0; ++index) {
      if (((site->rule->eager >> index) & 1U) != 0) {
        if (child->reliance == Reliance::chance) {
          task_.missing |= 1U << index;
        } else if ((task_.values[index] = evaluate(*child, variables)) == nullptr) {
          return false;
        }
      }
      child += child->node->size;
    }
    return true;
  }

  Shared evaluate(Site& site, Shared variables) {
    if (site.constant != nullptr) return spend(site.steps) ? site.constant : nullptr;
    prepare();
    const Shared value = program_.primitives.evaluate(*site.node, variables);
    if (value == nullptr) stop();
    site.steps = limits_.steps - bench_.execution.steps_left() - run_.steps;
    run_.steps += site.steps;
    if (site.reliance == Reliance::nothing) site.constant = value;
    return value;
  }

  bool give(const NodeTask* parent, Shared value) {
    if (parent == nullptr) return finish(value);
    task_ = *parent;
    if (task_.missing == 0) {
      task_.replies = bench_.arena.keep(Reply{task_.replies, task_.awaited, value});
    } else {
      task_.values[task_.awaited] = value;
      task_.missing &= task_.missing - 1;
    }
    return true;
  }

  bool spend(std::size_t steps) {
    if (steps > limits_.steps - run_.steps) return drop();
    run_.steps += steps;
    return true;
  }

  bool stop() {
    const Execution::Status status = bench_.execution.status();
    if (status == Execution::Status::failed) return finish(nullptr);
    if (status == Execution::Status::out_of_steps) work_ += limits_.steps;
    return drop();
  }

  bool drop() {
    dropped_ += call_->probability * run_.probability;
    return false;
  }

  bool finish(Shared output) {
    FinishedRun* finished = bench_.arena.keep(FinishedRun{run_, output, nullptr});
    *std::exchange(call_->end, &finished->next) = finished;
    if (call_ == root_) {
      accounted_ += run_.probability;
      if (output == nullptr) failed_ += run_.probability;
      if (output != nullptr) least_ = std::max(limits_.least, record_(output, run_.probability));
    }
    for (PausedRun* caller = std::exchange(call_->waiting, nullptr); caller != nullptr;) {
      schedule(std::exchange(caller, caller->next_waiting));
    }
    return false;
  }

  bool open_choice() {
    const Script& script = bench_.script;
    const NodeTask* task = bench_.arena.keep(task_);
    const auto open = [&](std::size_t option, std::size_t options, double weight) {
      PausedRun* paused = bench_.arena.keep(PausedRun{call_, run_, task, option, options});
      paused->run.probability *= weight / script.total;
      schedule(paused);
    };
    if (script.weights.empty()) open(0, script.options, 1);
    for (std::size_t option = 0; option < script.weights.size(); ++option) {
      if (script.weights[option] > 0) open(option, 1, script.weights[option]);
    }
    return false;
  }

  bool choose(PausedRun& paused) {
    task_ = *paused.task;
    task_.replies = bench_.arena.keep(Reply{task_.replies, paused.option++, nullptr});
    if (--paused.options > 0) schedule(&paused);
    return true;
  }

  [[nodiscard]] Shared recall(std::size_t word, Shared input) const {
    for (const RunMemo* memo = run_.memos; memo != nullptr; memo = memo->earlier) {
      if (memo->word == word && program_.primitives.same_input(memo->input, input)) {
        return memo->output;
      }
    }
    return nullptr;
  }

  bool call() {
    const RuleTraits& rule = *task_.site->rule;
    const bool is_chosen = rule.chosen_word != nullptr;
    const std::size_t word =
        is_chosen ? rule.chosen_word(task_.values[0]) : rule.word.value_or(call_->word);
    const Shared given = task_.values[is_chosen ? 1 : 0];
    const Shared input = given != nullptr ? given : call_->input;
    if (word >= roots_.size()) return finish(nullptr);
    if (rule.form == RuleTraits::Form::memoised_call) {
      if (const Shared output = recall(word, input)) return give(task_.parent, output);
    }
    if (call_->depth == max_depth_) return drop();
    has_called_ = true;
    const auto [callee, is_new] =
        find_call(word, input, call_->depth + 1, call_->probability * run_.probability);
    read_on(*bench_.arena.keep(
        PausedRun{call_, run_, bench_.arena.keep(task_), 0, 1, callee, &callee->first}));
    if (!is_new) return false;
    call_ = callee;
    run_ = {.memos = run_.memos};
    return begin(roots_[word], program_.no_variables, nullptr);
  }

  // The call, and whether it is new. One that began deeper will not do: it has cut off runs that
  // this caller has room for.
  std::pair<SharedCall*, bool> find_call(std::size_t word, Shared input, std::size_t depth,
                                         double probability) {
    const std::optional<std::uint64_t> input_hash = program_.primitives.hash_input(input);
    const std::size_t serial = run_.memos == nullptr ? 0 : run_.memos->serial;
    const std::uint64_t hash = mix(input_hash.value_or(0) + serial, word);
    SharedCall*& known = calls_[hash % calls_.size()];
    if (input_hash && known != nullptr && known->hash == hash && known->word == word &&
        known->memos == run_.memos && known->depth <= depth &&
        program_.primitives.same_input(known->input, input)) {
      return {known, false};
    }
    known = bench_.arena.keep(SharedCall{word, input, run_.memos, hash, depth, probability});
    known->end = &known->first;
    return {known, true};
  }

  void read_on(PausedRun& caller) {
    if (*caller.unread != nullptr) return schedule(&caller);
    caller.next_waiting = std::exchange(caller.callee->waiting, &caller);
  }

  bool return_to(PausedRun& caller) {
    const FinishedRun& inner = **caller.unread;
    caller.unread = &inner.next;
    read_on(caller);
    run_.probability *= inner.run.probability;
    run_.memos = inner.run.memos;
    run_.depth = std::max(run_.depth, inner.run.depth + 1);
    if (run_.depth > max_depth_ - call_->depth) return drop();
    if (!spend(inner.run.steps)) return false;
    if (inner.output == nullptr) return finish(nullptr);
    if (caller.task->site->rule->form == RuleTraits::Form::call) {
      return give(caller.task->parent, inner.output);
    }
    // If it made the same call meanwhile, that one's value stands.
    const SharedCall& callee = *caller.callee;
    if (const Shared output = recall(callee.word, callee.input)) {
      return give(caller.task->parent, output);
    }
    run_.memos = bench_.arena.keep(
        RunMemo{run_.memos, callee.word, callee.input, inner.output, ++memo_count_});
    return give(caller.task->parent, inner.output);
  }

  // What a call leaves open is counted for its first caller alone, so the whole is found by
  // subtraction, unless it is lost in rounding.
  [[nodiscard]] double cut_off() const {
    return has_called_ && 1 - accounted_ > 1e-12 ? 1 - accounted_ : dropped_ + agenda_.mass();
  }

  const ResumableProgram& program_;
  Workbench& bench_;
  const RunLimits& limits_;
  RunRecorder record_;
  std::size_t max_depth_;
  double least_;
  std::vector<Site> sites_;
  std::vector<Site*> roots_;              // by word
  std::array<SharedCall*, 256> calls_{};  // the latest for each hash
  RunAgenda agenda_;
  SharedCall* root_ = nullptr;
  SharedCall* call_ = nullptr;  // with the next two, the run that is going on
  PartRun run_;
  NodeTask task_{};
  Shared unshared_ = nullptr;  // a value that only `task_` has
  std::size_t work_ = 0;
  std::size_t memo_count_ = 0;
  double accounted_ = 0;
  double failed_ = 0;
  double dropped_ = 0;
  bool has_called_ = false;
};

MENTALESE_INLINE LostMass resume_runs(const ResumableProgram& program, const RunLimits& limits,
                                      RunRecorder record) {
  return Resumption(program, limits, record)();
}

}  // namespace mentalese::detail
