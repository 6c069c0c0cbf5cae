#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/expression/generate.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/space/enumerate_space.hpp>
#include <mentalese/space/shortest_space.hpp>
#include <mentalese/study/assessment.hpp>
#include <mentalese/wudsy/baselines.hpp>
#include <mentalese/wudsy/feature_language.hpp>
#include <mentalese/wudsy/read_trials.hpp>
#include <mentalese/wudsy/simulate.hpp>

#include "languages.hpp"
#include "support/temporary_file.hpp"

namespace own_features_test {

using namespace mentalese;
using namespace mentalese::wudsy;
using doctest::Approx;
using doctest::Contains;

Object object(const char* a, const char* b) { return {"", "", 0, {{"a", a}, {"b", b}}}; }

TrialTable read(std::string_view text, const TrialOptions& options = {{"a", "b"}}) {
  return read_trials(TemporaryFile(text).path(), options);
}

// Each list's name, objects and labels, and then each person's answers.
std::string summary(const TrialTable& table) {
  std::string text;
  for (const AnsweredList& list : table.lists) {
    text += list.name + ':';
    for (const auto& set : list.inputs_as<List>().sets) {
      for (const Trial& trial : set)
        text += join_text(trial.object.extra.at("a"), trial.object.extra.at("b"),
                          trial.label ? '+' : '-');
      text += ' ';
    }
    for (const auto& [participant, answers] : list.people) {
      text += participant;
      for (const auto answer : answers) text += answer ? "-+"[*answer ? 1 : 0] : '.';
      text += ' ';
    }
  }
  return text;
}

TEST_CASE("over the paper's own features, each language is the paper's") {
  const std::vector<Feature> features{{"color", {"blue", "green", "yellow"}},
                                      {"shape", {"circle", "rectangle", "triangle"}},
                                      {"size", {"1", "2", "3"}, true}};
  Random random(1);
  List list{"c", "L1", random_sets(random, {.sets = 40, .largest_set = 6})};
  list.sets[0].push_back(list.sets[0][0]);
  for (auto& set : list.sets) {
    for (auto& [thing, label, responses] : set)
      thing.extra = {{"color", thing.color}, {"shape", thing.shape}, {"size", to_text(thing.size)}};
  }
  for (const Language& paper : paper_languages()) {
    const FeatureLanguage own(paper, features);
    REQUIRE(own.table().rules.size() == paper.table->rules.size());
    const AnyClassifier expected = paper.classifier(scenes_of(list));
    const AnyClassifier classifier = own.classifier(list);
    const DirichletPrior paper_prior(*paper.table);
    const DirichletPrior own_prior(own.table());
    const Generator draw(discounted(own.table(), 0.9));
    for (int i = 0; i < 300; ++i) {
      const Expression drawn = draw(random, 30);
      const std::string text = to_string(drawn);
      CAPTURE(text);
      const Expression twin = parse(*paper.table, text);
      Bits found;
      Bits wanted;
      classifier(drawn, found);
      expected(twin, wanted);
      REQUIRE(found == wanted);
      REQUIRE(own_prior(drawn) == Approx(paper_prior(twin)));
    }
  }
}

TEST_CASE("any value has a name of one word, and an ordered feature has thresholds") {
  const FeatureLanguage language(
      find_language(paper_languages(), "fol"),
      {{"a", {"dark (red)", "dark _red_", "yes"}}, {"b", {"1", "2", "5", "7.5"}, true}});
  const List list{
      "c",
      "L1",
      {{{object("yes", "1")}, {object("dark (red)", "5")}, {object("dark _red_", "7.5")}}}};
  for (const auto& [text, expected] :
       std::map<std::string, std::string>{{"(a=yes? x)", "100"},
                                          {"(dark__red_? x)", "010"},
                                          {"(dark__red_?' x)", "001"},
                                          {"(b>=5? x)", "011"},
                                          {"(b<=2? x)", "100"},
                                          {"(b=7.5? x)", "001"},
                                          {"(forall (lambda x2 (b>= x x2)) S)", "001"}}) {
    Bits extension;
    language.classifier(list)(parse(language.table(), text), extension);
    CHECK(to_string(extension) == expected);
  }
  CHECK_THROWS_WITH_AS((void)language.classifier({"c", "L1", {{{object("no", "1")}}}}),
                       Contains("none of the feature's values"), Error);
}

TEST_CASE("the shortest space is the shortest part of a full enumeration") {
  const List kinds{
      "c",
      "L1",
      {{{object("0", "0")}, {object("0", "1")}, {object("1", "0")}, {object("1", "1")}}}};
  for (const char* name : {"full-boolean", "dnf", "nand"}) {
    const FeatureLanguage language(find_language(paper_languages(), name),
                                   {{"a", {"0", "1"}}, {"b", {"0", "1"}}});
    const AnyClassifier classifier = language.classifier(kinds);
    // For each truth table, how many expressions there are of each size.
    const auto sizes_in = [&](const CollapsedSpace& space) {
      std::map<std::string, std::map<std::size_t, double>> sizes;
      for (const auto& cell : space.cells) {
        Bits extension;
        classifier(space.behaviours[cell.behaviour], extension);
        std::size_t size = 0;
        for (const auto& use : space.counts[cell.counts].uses) size += use.second;
        sizes[to_string(extension)][size] += cell.expressions;
      }
      return sizes;
    };
    auto expected = sizes_in(enumerate_space(
        language.table(), classifier, {INFINITY, std::string_view(name) == "dnf" ? 31U : 20U}));
    for (auto& [table, sizes] : expected) sizes = {*sizes.begin()};
    CHECK(expected.size() == 16);
    CHECK(sizes_in(shortest_space(language.table(), classifier)) == expected);
  }
}

TEST_CASE("the context model sums similarity over earlier sets, with attention") {
  const std::vector<List> lists{{"c",
                                 "L1",
                                 {{{object("p", "1"), true}},
                                  {{object("q", "3"), false}},
                                  {{object("p", "2")}, {object("p", "2")}}}}};
  const std::vector<Feature> features{{"a", {"p", "q"}}, {"b", {"1", "2", "3"}, true}};
  const Numbers p = context_model(lists, features)({{"attention_a", 2},
                                                    {"attention_b", 3},
                                                    {"beta", 1},
                                                    {"baseline", 0.1},
                                                    {"response_scaling", 2},
                                                    {"bias", 0},
                                                    {"alpha", 1}});
  const double yes = std::pow(std::exp(-1.5) / 2 + 0.1, 2);
  const double no = std::pow(std::exp(-3.5) + 0.1, 2);
  CHECK(p[0] == Approx(0.5));
  CHECK(p[2] == Approx(yes / (yes + no)));
  CHECK(p[3] == p[2]);
}

TEST_CASE("the paper's exemplar model aligns sets by its weights") {
  const std::vector<List> lists{
      {"c",
       "L1",
       {{{{"circle", "green", 1}, true}, {{"triangle", "blue", 1}, false}},
        {{{"circle", "blue", 1}}}}}};
  const auto predict = [&](double shape, double color) {
    return exemplar_model(lists)({{"w_shape", shape},
                                  {"w_color", color},
                                  {"w_size", 1},
                                  {"w_length", 1},
                                  {"beta", 0},
                                  {"alpha", 1},
                                  {"gamma", 0.5}})[2];
  };
  CHECK(predict(3, 1) == Approx(1));
  CHECK(predict(1, 3) == Approx(0));
}

TEST_CASE("the noise ceiling is near the score of the true rates") {
  Random random(1);
  std::vector<Responses> responses;
  double truth = 0;
  for (int i = 0; i < 5000; ++i) {
    const double rate = 0.05 + 0.9 * random.uniform();
    responses.push_back(simulated_responses(rate, 20, random));
    truth += response_log_likelihood(rate, responses.back()).value;
  }
  CHECK(noise_ceiling(responses) == Approx(truth).epsilon(0.005));
  CHECK(std::isnan(noise_ceiling(std::vector<Responses>{{1, 0}, {1, 1}})));
}

TEST_CASE("a lab's table reads the same from any of the usual programs") {
  for (const std::string text :
       {"participant,concept,trial,a,b,label,response\n"
        "al,c,1,x,0,A,A\nal,c,2,y,1,B,\nbo,c,2,x,0,A,B\nbo,c,1,y,1,B,B\ncy,c,1,x,0,A,B\n",
        // pandas, where a blank makes a column's numbers real
        ",Subject,sex,trial,A,B,label,response\n"
        "0,al,f,0,X,0.0,1,1.0\n1,al,f,1,y,1,2,\n2,bo,m,0,y,1,2,2.0\n3,bo,m,1,x,0,1,2.0\n4,cy,m,0,x,"
        "0,1,2.0\n",
        // jsPsych, with rows for other screens
        "subject,trial_index,a,b,correct_response,response\nal,0,,,,space\n"
        "al,1,x,0,f,f\nal,2,,,,null\nal,10,y,1,j,null\nbo,3,y,1,j,j\nbo,5,x,0,f,j\ncy,1,x,0,f,j\n",
        // PsychoPy, counting afresh in each block
        "a,b,corrAns,block,trials.thisN,key_resp.keys,participant,\nx,0,left,1,0,left,al,\n"
        "y,1,right,2,0,None,al,\ny,1,right,1,1,right,bo,\nx,0,left,2,1,right,bo,\nx,0,left,1,0,"
        "right,cy,\n",
        "participant;trial;a;b;label;response\n"
        "al;1;x;0;TRUE;1\nal;2;y;1;FALSE;NA\nbo;1;y;1;FALSE;0\nbo;2;x;0;TRUE;0\ncy;1;x;0;TRUE;"
        "0\n"}) {
    CAPTURE(text);
    CHECK(summary(read(text)) == "al:x0+ y1- al+. cy-. bo:y1- x0+ bo-- ");
  }
}

TEST_CASE("a lab's table may have sets, and its own headings, order and true label") {
  const std::string text =
      "id,set,object,a,b,truth,key\n7,1,2,hi,5,A,A\n7,1,1,lo,10,B,A\n7,2,1,lo,1,B,B\n";
  TrialOptions options{.features = {"a", "b"},
                       .columns = {{"participant", "id"}, {"label", "truth"}, {"response", "key"}},
                       .positive = "b"};
  CHECK(summary(read(text, options)) == "L1:lo10+hi5- lo1+ 7--+ ");
  CHECK(read(text, options).features ==
        std::vector<Feature>{{"a", {"hi", "lo"}}, {"b", {"1", "5", "10"}, true}});
  options.ordered = {{"a", {"LO", "mid", "hi"}}};
  CHECK(read(text, options).features ==
        std::vector<Feature>{{"a", {"lo", "hi"}, true}, {"b", {"1", "5", "10"}}});
}

TEST_CASE("a lab's table that is ambiguous is refused with the cause") {
  const auto refuses = [](std::string_view rows, const char* message) {
    CHECK_THROWS_WITH_AS(
        read(join_text("participant,trial,a,b,label,response\nal,1,x,0,A,A\n", rows)),
        Contains(message), Error);
  };
  refuses("al,2,x,1,B,A\nal,3,y,1,C,A", "line 4, column 5 (label): 'C' is a third category");
  refuses("al,2,x,1,B,C", "(response): 'C' is neither of the labels, 'a' and 'b'");
  refuses("al,1,x,1,B,A", "repeats the trial of line 2; delete one, or add the column that tells");
  refuses("al,2,x,NA,B,A", "(b): 'NA' marks a missing value");
  refuses("al,2,x,1,B,A\nal,3,x,#REF!,B,A", "'b' is mostly numbers, but also has '#ref!'");
  refuses("al,2,x,1,,A", "had no feedback");
  refuses("al,2,x,1,A,A", "only the label 'a'");
  CHECK_THROWS_WITH_AS(read("a,b,label\nx,0,A\n"), Contains("no column gives the trial"), Error);
  CHECK_THROWS_WITH_AS(read("concpet,trial,a,b,label\nc,1,x,0,A\n"), Contains("looks like"), Error);
}

}  // namespace own_features_test
