#include <mentalese/grammar/growth.hpp>
#include <mentalese/wudsy/feature_language.hpp>

#include "inputs.hpp"
#include "languages.hpp"
#include "output.hpp"

namespace cli {
namespace {

class Languages : public Command {
 public:
  std::vector<Flag> flags() override {
    return own_.after({{"name", &name_, "The language whose rules to print"},
                       {"--data", &data_, "Your own table, with --features"}});
  }

  void run() override {
    if (name_.empty()) return list_all();
    const auto& language = find_language(paper_languages(), name_);
    std::optional<mentalese::wudsy::FeatureLanguage> own;
    if (own_.given()) own.emplace(language, own_.read(data_).features);
    const mentalese::RuleTable& table = own ? own->table() : *language.table;
    const mentalese::Pcfg pcfg(table);
    Json rules = Json::array();
    for (std::size_t rule = 0; rule < table.rules.size(); ++rule)
      rules.push_back({{"rule", describe(table, rule)}, {"probability", pcfg.probability(rule)}});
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
  std::string data_;
  TableFlags own_;
};

}  // namespace

std::unique_ptr<Command> languages_command() { return std::make_unique<Languages>(); }

}  // namespace cli
