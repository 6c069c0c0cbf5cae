#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <limits>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/evaluate/fixed.hpp>
#include <mentalese/expression/clash.hpp>
#include <mentalese/expression/expression.hpp>
#include <mentalese/expression/pack.hpp>
#include <mentalese/model/distributions.hpp>
#include <mentalese/wudsy/languages.hpp>

#include "support/grammars.hpp"

namespace round_trip_test {

using namespace known;

template <class Values>
auto any_of(const Values& values, Random& random) {
  return values[random.below(values.size())];
}

// A grammar as data, with names from so small a stock that they clash in every way.
class RandomGrammar {
 public:
  RandomGrammar(Random& random, bool rarely_clashes)
      : random_(random), rarely_clashes_(rarely_clashes) {
    const auto count = static_cast<NonterminalId>(1 + random.below(4));
    for (std::size_t i = 0; i < count; ++i) {
      symbols_.push_back({std::array{"f", "a (b)", "a_(b)", "x1:"}[i]});
    }
    for (NonterminalId id = 0; id < count; ++id) {
      if (random.flip()) add_variables(id);
    }
    for (NonterminalId id = 0; id < count; ++id) {
      rules_.push_back({name(), RuleKind::primitive, id, 2});
      for (std::size_t more = 1 + random.below(rarely_clashes ? 2 : 6); more > 0; --more)
        add_rule(id);
    }
    table.rules = rules_;
    table.nonterminals = symbols_;
    if (!detail::Clashes::exist(table)) table.can_clash = [](auto /*find*/) { return false; };
  }

  RuleTable table;

 private:
  std::string_view name() {
    if (rarely_clashes_ && random_.flip()) return any_of(std::array{"f", "g", "h", "y"}, random_);
    return any_of(std::array{"x", "x1", "x1'", "x2", "x11", "1", "11", "-", "-1", "1.0", "1e",
                             "inf", "let", "f", "f:", "f#2:", "variable:", "Lambda", "\xce\xbb"},
                  random_);
  }

  void add_variables(NonterminalId id) {
    symbols_[id] = {symbols_[id].name, false, true, bindable_.size(),
                    random_.flip() ? "x" : name()};
    if (random_.below(3) == 0) table.outer_scope = table.outer_scope + Scope::one(bindable_.size());
    rules_.push_back({symbols_[id].variable_prefix, RuleKind::variable, id, 3});
    bindable_.push_back(id);
  }

  Child child(bool binds) {
    const auto id = static_cast<NonterminalId>(random_.below(symbols_.size()));
    if (!binds || bindable_.empty()) return {id};
    const NonterminalId bound = any_of(bindable_, random_);
    return {id, Scope::one(symbols_[bound].variable_type), bound};
  }

  void add_rule(NonterminalId id) {
    const std::size_t kind = random_.below(bindable_.empty() ? 5 : 7);
    RuleInfo rule{name(), RuleKind::primitive, id, 1, random_.below(3)};
    rule.child_storage = {child(random_.below(4) == 0), child(random_.below(4) == 0)};
    if (kind == 2) rule = {"", RuleKind::unit, id, 1, 1, {child(false)}};
    if (kind == 3) rule = {"", RuleKind::application, id, 1, 2, {child(false), child(false)}};
    if (kind == 4) rule = {name(), RuleKind::constant, id, 1, 0, {}, numbers(random_.flip())};
    if (kind == 5) rule = {"", RuleKind::lambda, id, 1, 1, {child(true)}};
    if (kind == 6) rule = {"let", RuleKind::let, id, 1, 2, {child(false), child(true)}};
    rules_.push_back(rule);
  }

  static ConstantInfo numbers(bool whole) {
    using Limits = std::numeric_limits<double>;
    const auto integer = [](const void*, Random& random) {
      return any_of(std::array{0.0, 1.0, -1.0, 11.0, 3e9, 0x1p53, 0x1p53 + 2, -0x1p63, 0x1.fp63},
                    random);
    };
    const auto real = [](const void*, Random& random) {
      return any_of(std::array{0.0, -0.0, 1.0, 0.1, 1e21, 1e1, 123456789012345678.0, Limits::max(),
                               Limits::denorm_min(), -Limits::infinity(), Limits::infinity(),
                               std::exp(100 * random.normal())},
                    random);
    };
    // One value is drawn though it is said to be impossible, as one set by hand may be.
    return {whole, {whole ? +integer : +real}, {[](const void*, double value) {
              return std::log(std::abs(value - 11));
            }}};
  }

  Random& random_;
  bool rarely_clashes_;
  std::vector<RuleInfo> rules_;
  std::vector<NonterminalInfo> symbols_;
  std::vector<NonterminalId> bindable_;
};

TEST_CASE("printing and parsing changes no expression of any grammar, however its names clash") {
  Random random(1);
  int unchecked = 0;
  for (int trial = 0; trial < 1200; ++trial) {
    const RandomGrammar grammar(random, trial >= 400);
    if (grammar.table.can_clash != nullptr) ++unchecked;
    const Generator generate(grammar.table);
    for (int i = 0; i < 40; ++i) {
      const Expression expression = generate(random, 40);
      const std::string text = to_string(expression);
      INFO(text, "\n", to_string(generate.pcfg()));
      REQUIRE(parse(grammar.table, text) == expression);
      REQUIRE(unpack(grammar.table, pack({&expression, 1})) == std::vector{expression});
    }
    for (RuleId id = 0; id < grammar.table.rule_count(); ++id) {
      REQUIRE(find_rule(grammar.table, describe(grammar.table, id)) == id);
    }
  }
  CHECK(unchecked > 100);
}

struct Flag : nonterminal<bool> {};
struct Other : nonterminal<int> {};

struct Clashing {
  using start = E;
  static constexpr auto rules = mentalese::rules(
      rule<"x2", E()>([] { return 100; }), rule<"1", E()>([] { return -1; }),
      rule<"plus", E(E, E)>([](int a, int b) { return a + b; }), variable<E>(), let<E, E>(),
      variable<Flag>(), rule<"yes", Flag()>([] { return true; }), let<Flag, E>(),
      rule<"count", E(Flag)>([](bool flag) { return flag ? 1 : 0; }),
      constant<"die", E>(UniformInteger(1, 6)), unit<E, Other>(),
      rule<"1", Other()>([] { return 1000; }));
};

constexpr const RuleTable& clashing = rule_table<Clashing>;

TEST_CASE("a prime or a tag appears only where the plain text would be misread") {
  const auto check = [](const char* text, const char* printed, int value) {
    CHECK(to_string(parse(clashing, text)) == printed);
    CHECK(evaluate<Clashing>(parse(clashing, printed)) == value);
  };
  check("(let a 2 (let b 3 (plus b x2)))", "(let x1 2 (let x2' 3 (plus x2' x2)))", 103);
  check("(let a 5 (let b yes (plus a (count b))))",
        "(let x1 5 (let x1' yes (plus x1 (count x1'))))", 6);
  check("(plus (die: 1) (die: 2))", "(plus (die: 1) 2)", 3);
  check("(plus (1: 1) (Other: 1))", "(plus 1 (Other: 1))", 999);
  CHECK(Fixed<Clashing, "(plus (die: 1) (Other: 1))">{}() == 1001);
  CHECK_ERROR(parse(clashing, "(dice: 1)"), "'dice:'");
  CHECK_ERROR(parse(clashing, "(die: 1.5)"), "column 1");
}

TEST_CASE("text that has too many readings to search is printed with every rule given") {
  const std::array<NonterminalInfo, 3> symbols{{{"S"}, {"A"}, {"B"}}};
  const auto f = [](NonterminalId parent, NonterminalId child) {
    return RuleInfo{"f", RuleKind::primitive, parent, 1, 1, {Child{child}}};
  };
  // The leaf is a B, but first there are 2^40 ways to look for it under an A.
  const std::array rules{f(0, 1), f(0, 2), f(1, 1),
                         f(1, 1), f(2, 2), RuleInfo{"b", RuleKind::primitive, 2}};
  const RuleTable table{rules, symbols};
  ExpressionBuilder builder(table);
  builder.add(1);
  for (int i = 0; i < 40; ++i) builder.add(4);
  const Expression deep = builder.add(5).build();
  CHECK(to_string(deep).find("(b: b)") != std::string::npos);
  CHECK(parse(table, to_string(deep)) == deep);
}

TEST_CASE("nothing clashes in the paper's languages, though two rules may have one name") {
  using Richest = wudsy::Relational<wudsy::Sets, wudsy::Fol, wudsy::Oof, wudsy::Smc, wudsy::So>;
  for (const RuleTable& table : {rule_table<wudsy::Horn>, rule_table<Richest>}) {
    CHECK_FALSE(table.can_clash(detail::Clashes::exist));
  }
  CHECK(clashing.can_clash(detail::Clashes::exist));
}

struct Die {
  using start = E;
  static constexpr auto rules = mentalese::rules(constant<"die", E>(UniformInteger(1, 6)));
};

TEST_CASE("an impossible constant is tagged, though nothing in its grammar clashes") {
  CHECK_FALSE(rule_table<Die>.can_clash(detail::Clashes::exist));
  CHECK(to_string(parse(rule_table<Die>, "(die: 6)")) == "6");
  CHECK(to_string(parse(rule_table<Die>, "(die: 7)")) == "(die: 7)");
}

TEST_CASE("a grammar with one reading is checked all the same, if that is slow to find") {
  const std::array<NonterminalInfo, 3> symbols{{{"S"}, {"A"}, {"B"}}};
  const auto f = [](NonterminalId first, NonterminalId second) {
    return RuleInfo{"f", RuleKind::primitive, 0, 1, 2, {Child{first}, Child{second}}};
  };
  const auto rules = [&](NonterminalId first) {
    return std::array{f(first, 1), f(first, 2), RuleInfo{"s"},
                      RuleInfo{"a", RuleKind::primitive, 1}, RuleInfo{"b", RuleKind::primitive, 2}};
  };
  CHECK(detail::Clashes::exist({rules(0), symbols}));
  CHECK_FALSE(detail::Clashes::exist({rules(1), symbols}));
}

template <class Value, Value Drawn>
struct Always {
  static Value sample(Random& /*random*/) { return Drawn; }
  static double log_probability(Value value) { return value == Drawn ? 0 : impossible; }
};

struct Real : nonterminal<double> {};

template <class Value, Value Drawn>
struct OneNumber {
  using start = Real;
  static constexpr auto rules = mentalese::rules(constant<"n", Real>(Always<Value, Drawn>{}));
};

TEST_CASE("a whole constant reads back exactly, or is refused") {
  Random random(1);
  const RuleTable& huge = rule_table<OneNumber<std::uint64_t, 0xfffffffffffff800>>;
  const Expression drawn = Generator(huge)(random);
  CHECK(to_string(drawn) == "18446744073709549568");
  CHECK(parse(huge, "18446744073709549568") == drawn);
  CHECK_ERROR(parse(huge, "18446744073709549569"), "column 1");
  CHECK_ERROR(Generator(rule_table<OneNumber<std::int64_t, (1LL << 53) + 1>>)(random), "2^53");
  CHECK_ERROR(parse(rule_table<OneNumber<std::uint8_t, 1>>, "257"), "column 1");
  for (const double bad : {0.5, HUGE_VAL, std::nan("")}) {
    CHECK_ERROR(ExpressionBuilder(huge).add(0, std::bit_cast<std::uint64_t>(bad)), "cannot be");
  }
}

// The same shape as `Sums`, with other names.
struct Products {
  using start = E;
  static constexpr auto rules = mentalese::rules(
      rule<"x", E()>([] { return 1; }), rule<"times", E(E, E)>([](int a, int b) { return a * b; }));
};

TEST_CASE("packed bytes open only whole, and with their own grammar") {
  const RuleTable& sums = rule_table<Sums>;
  const std::vector some{parse(sums, "(plus x x)"), parse(sums, "x")};
  const std::string bytes = pack(some);
  CHECK(pack({}).empty());
  CHECK(unpack(sums, bytes + bytes) == std::vector{some[0], some[1], some[0], some[1]});
  CHECK_ERROR(unpack(rule_table<Products>, bytes), "another grammar");
  CHECK_ERROR(unpack(sums, pack(std::vector{some[0], parse(rule_table<Products>, "x")})),
              "another grammar");
  CHECK_ERROR(pack(std::vector<Expression>(1)), "empty");
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    CHECK_ERROR(unpack(sums, bytes.substr(0, size)), "cut short");
  }
}

TEST_CASE("bytes in every version of the format still unpack") {
  const RuleTable& nested = rule_table<Nested>;
  for (const char* version : {"1", "2"}) {
    std::ifstream file(join_text(MENTALESE_TESTS_DIR, "/formats/packed-", version, ".bin"),
                       std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    CHECK(unpack(nested, bytes) ==
          std::vector{parse(nested, "0"), parse(nested, "(let v1 0 (let v2 v1 v2))")});
    CHECK_ERROR(unpack(rule_table<Sums>, bytes), "not packed expressions of this grammar");
  }
}

}  // namespace round_trip_test
