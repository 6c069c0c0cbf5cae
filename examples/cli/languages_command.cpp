#include <mentalese/grammar/growth.hpp>

#include "command.hpp"
#include "languages.hpp"
#include "output.hpp"

namespace cli {
namespace {

class Languages : public Command {
 public:
  std::vector<Flag> flags() override {
    return {{"name", &name_, "The language whose rules to print"}};
  }

  void run() override {
    if (name_.empty()) return list_all();
    const auto& language = find_language(paper_languages(), name_);
    const mentalese::Pcfg pcfg(*language.table);
    Json rules = Json::array();
    for (std::size_t rule = 0; rule < language.table->rules.size(); ++rule) {
      rules.push_back(
          {{"rule", describe(*language.table, rule)}, {"probability", pcfg.probability(rule)}});
    }
    print(format, {{"name", language.name}, {"rules", rules}}, rules);
  }

 private:
  void list_all() const {
    Json table = Json::array();
    for (const auto& language : paper_languages()) {
      const mentalese::Growth growth = mentalese::analyse(*language.table);
      table.push_back({{"name", language.name},
                       {"rules", language.table->rules.size()},
                       {"termination_probability", growth.termination_probability},
                       {"expected_size", growth.expected_size}});
    }
    print(format, {{"languages", table}}, table);
  }

  std::string name_;
};

}  // namespace

std::unique_ptr<Command> languages_command() { return std::make_unique<Languages>(); }

}  // namespace cli
