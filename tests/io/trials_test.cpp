#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <mentalese/io/read_trials.hpp>
#include <mentalese/study/design.hpp>
#include <mentalese/wudsy/read_experiment.hpp>

#include "support/temporary_file.hpp"

namespace trials_test {

using namespace mentalese;
using doctest::Contains;
using io::TrialOptions;

// Unless others are named, the one feature is `a`.
Experiment read(std::string_view text, TrialOptions options = {}) {
  if (options.features.empty()) options.features = {"a"};
  return io::read_trials(TemporaryFile(text).path(), options);
}

// Each list's name, stimuli and labels, and then each person's answers.
std::string summary(const Experiment& experiment) {
  const auto sign = [](bool yes) { return yes ? '+' : '-'; };
  std::string text;
  for (const AnsweredList& list : experiment.lists) {
    text += list.name + ':';
    for (const TrialPlace& place : places_in({&list, 1})) {
      for (const auto& [name, value] : place.input<Stimulus>().values()) text += value;
      text += join_text(sign(place.label()), place.object() + 1 == place.set_size() ? " " : "");
    }
    for (const auto& [participant, answers] : list.people) {
      text += participant;
      for (const auto answer : answers) text += answer ? sign(*answer) : '.';
      text += ' ';
    }
  }
  return text;
}

void refuses(std::string_view text, const char* message, const TrialOptions& options = {}) {
  CAPTURE(text);
  CHECK_THROWS_WITH_AS(read(text, options), Contains(message), Error);
}

// A table in which the feature takes these values in turn.
std::string with_values(const std::vector<std::string>& values) {
  std::string text = "trial;a;label\n";
  for (std::size_t i = 0; i < values.size(); ++i)
    text += join_text(i, ';', values[i], i % 2 == 0 ? ";A\n" : ";B\n");
  return text;
}

const std::string header = "participant,trial,a,label,response\n";

TEST_CASE("a lab's table reads the same from any of the usual programs") {
  for (const std::string text :
       {"participant,concept,trial,a,b,label,response\n"
        "al,c,1,x,0,A,A\nal,c,2,y,1,B,\nbo,c,2,x,0,A,B\nbo,c,1,y,1,B,B\ncy,c,1,x,0,A,B\n",
        // pandas, where a blank makes a column's numbers real
        ",Subject,sex,trial,A,B,label,response\n0,al,f,0,X,0.0,1,1.0\n1,al,f,1,y,1,2,\n"
        "2,bo,m,0,y,1,2,2.0\n3,bo,m,1,x,0,1,2.0\n4,cy,m,0,x,0,1,2.0\n",
        // jsPsych, with rows for other screens
        "subject,trial_index,a,b,correct_response,response\nal,0,,,,space\n"
        "al,1,x,0,f,f\nal,2,,,,null\nal,10,y,1,j,null\nbo,3,y,1,j,j\nbo,5,x,0,f,j\ncy,1,x,0,f,j\n",
        // PsychoPy, counting afresh in each block, and with lists of keys
        "a,b,corrAns,block,trials.thisN,key_resp.keys,participant,\nx,0,left,1,0,['left'],al,\n"
        "y,1,right,2,0,None,al,\ny,1,right,1,1,right,bo,\nx,0,left,2,1,['right'],bo,\n"
        "x,0,left,1,0,right,cy,\n",
        "participant;trial;a;b;label;response\n"
        "al;1;x;0;TRUE;T\nal;2;y;1;FALSE;NA\nbo;1;y;1;FALSE;no\nbo;2;x;0;TRUE;F\ncy;1;x;0;TRUE;"
        "F\n"}) {
    CAPTURE(text);
    CHECK(summary(read(text, {{"a", "b"}})) == "al:x0+ y1- al+. cy-. bo:y1- x0+ bo-- ");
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
  const std::string start = header + "al,1,0,A,A\n";
  refuses(start + "al,2,1,B,A\nal,3,1,C,A", "line 4, column 4 (label): 'C' would be a third");
  refuses(start + "al,2,1,B,C", "(response): 'C' is neither of the labels, 'a' and 'b'");
  refuses(start + "al,2,1,B,\"['A', 'B']\"", "is neither of the labels");
  refuses(start + "al,1,1,B,A", "repeats the trial of line 2");
  refuses(start + "al,2,NA,B,A", "(a): 'NA' marks a missing value");
  refuses(start + "al,2,1,B,A\nal,3,#REF!,B,A", "line 4, column 3 (a): '#REF!' is in a column");
  refuses(start + "al,2,1,,A", "only the label 'a'");
  refuses(start + "al,2,1,A,A", "only the label 'a'");
  refuses("a,label\nx,B\n", "no column gives the trial");
  refuses("concpet,trial,a,label\nc,1,x,A\n", "looks like");
  refuses("trial,a,label,choice\n1,x,A,A\n2,y,B,A\n",
          "`columns` response=HEADING. The headings are 'trial', 'a', 'label', 'choice'",
          {.require_answers = true});
}

TEST_CASE("a button's number is no label until it is recoded") {
  for (const char* labels : {"Yes,1\nal,2,y,No,0", "TRUE,1\nal,2,y,FALSE,0", "y,1\nal,2,y,n,0"})
    refuses(join_text(header, "al,1,x,", labels), "say which it is with `recode` response:1=");
  CHECK(summary(read(header + "al,1,x,Yes,1\nal,2,y,No,0.0",
                     {.recode = {{"response", {{"0", "Yes"}, {"1", "No"}}}}})) == "L1:x+ y- al-+ ");
}

TEST_CASE("responses far below chance are refused, and a bias to one label is not") {
  const auto table = [](auto respond) {
    std::string text = header;
    for (int i = 0; i < 80; ++i) {
      const bool label = i % 4 == 0;
      text += join_text("p", i / 40, ',', i, ',', i % 2, label ? ",1," : ",0,",
                        respond(i, label) ? "1\n" : "0\n");
    }
    return text;
  };
  refuses(table([](int i, bool label) { return label == (i % 10 == 1); }),
          "`recode` response:0=1,1=0");
  CHECK_NOTHROW(read(table([](int i, bool /*label*/) { return i != 0; })));
  const Experiment half = read(table([](int i, bool label) { return label == (i < 40); }));
  CHECK(describe(half).ends_with("as if their keys were reversed: p1\n"));
}

TEST_CASE("a label that is never a response, beside blanks, is refused until they are recoded") {
  const std::string text = header + "al,1,x,space,space\nal,2,y,None,\nal,3,z,space,\n";
  refuses(text, "'none' is never a response; if a blank means that, say `recode` response:=none");
  CHECK(summary(read(text, {.recode = {{"response", {{"", "None"}}}}})) == "L1:x+ y- z+ al+-- ");
}

TEST_CASE("rows that repeat a trial without a response are refused until they are filtered") {
  for (const std::string rows : {"1,x,A,,other\n2,x,A,B,trial\n3,y,B,null,other\n4,y,B,A,trial\n",
                                 "1,x,A,B,trial\n2,x,A,,other\n3,y,B,A,trial\n4,y,B,,other\n"}) {
    const std::string text = "trial_index,a,label,response,task\n" + rows;
    refuses(text, "leave them out with `where`. The headings are");
    const Experiment kept = read(text, {.where = {"task=trial"}});
    CHECK(summary(kept) == "L1:x+ y- 1-+ ");
    CHECK(describe(kept).find("Left out by the filter: 2 rows") != std::string::npos);
  }
  CHECK_NOTHROW(read(header + "al,1,x,A,\nal,2,x,A,A\nal,3,y,B,B\nal,4,y,B,B\n"));
}

TEST_CASE("blocks go by number, or as they appear, and never mix") {
  const auto in_blocks = [](std::string_view rows) {
    return join_text("block,trial,object,a,label\n", rows);
  };
  for (const char* rows : {"b1,1,i,w,A\nb1,2,j,x,B\nb2,1,k,y,A\nb2,2,l,z,B",
                           "warm,1,i,w,A\nwarm,2,j,x,B\nmain,1,k,y,A\nmain,2,l,z,B",
                           "warm,8,i,w,A\nwarm,9,j,x,B\n1,1,k,y,A\n1,2,l,z,B",
                           "1,2,i,w,A\n1,4,j,x,B\n2,1,k,y,A\n2,3,l,z,B",
                           "10,2,l,z,B\n9,1,i,w,A\n10,1,k,y,A\n9,2,j,x,B",
                           "2,1,i,w,A\n2,2,j,x,B\n1,3,k,y,A\n1,4,l,z,B",
                           "even,4,l,z,B\nodd,1,i,w,A\nodd,3,k,y,A\neven,2,j,x,B"}) {
    CAPTURE(rows);
    CHECK(summary(read(in_blocks(rows))) == "L1:w+ x- y+ z- ");
  }
  refuses(in_blocks("1,1,i,w,A\nNA,2,j,x,B"), "line 3, column 1 (block): 'NA' names no block");
  const std::string recurring = in_blocks("a,1,i,w,A\nb,1,j,x,B\na,2,k,y,A\nb,2,l,z,B");
  refuses(recurring, "the rows are not in order of block and trial");
  CHECK(summary(read(recurring, {.columns = {{"trial", ""}}})) == "L1:w+ x- y+ z- ");
}

TEST_CASE("a participant is one person however a program wrote the number, and never missing") {
  CHECK(summary(read(header + "1,1,x,A,A\n1.0,2,y,B,A\n1e+05,1,x,A,B\n100000,2,y,B,B")) ==
        "L1:x+ y- 1++ 100000-- ");
  CHECK(summary(read(header + "1.1,1,x,A,A\n1.10,1,x,A,B\n1.10,2,y,B,B")) ==
        "L1:x+ y- 1.1+. 1.10-- ");
  refuses(header + "1,1,x,A,A\nNA,2,y,B,A", "'NA' names no participant");
  refuses(header + "p1,1,x,A,A\np01,2,y,B,A", "differs only in case or zeros");
  refuses(header + "p\uFF11,1,x,A,A\np1,2,y,B,A", "only in full-width characters");
  refuses(header + "p1,1,x,A,A\np1,2,\uFF38,B,A", "only in full-width characters");
  const std::string text = header + "xK,1,x,A,A\nXk,1,y,B,B";
  refuses(text, "differs only in case or zeros");
  CHECK(summary(read(text, {.recode = {{"participant", {{"Xk", "z"}}}}})) == "xK:x+ xK+ z:y- z- ");
}

TEST_CASE("codes stay apart, and a number that may have thousands is refused") {
  using Values = std::vector<std::string>;
  for (const Values& codes :
       {Values{"000000", "00e000"}, Values{"001", "01", "1"},
        Values{"12345678901234567890", "12345678901234567891"}, Values{"1e1", "10"}}) {
    const Feature feature = read(with_values(codes)).features[0];
    CHECK(feature == Feature{"a", codes});
  }
  CHECK(read(with_values({"1,250", "0,5", "2,0", "2", "1e+01"})).features[0] ==
        Feature{"a", {"0.5", "1.25", "2", "10"}, true});
  CHECK(read(with_values({"1.250", "3.125", "2.000"})).features[0].values ==
        Values{"1.25", "2", "3.125"});
  refuses(with_values({"500", "1,000", "750"}), "'1,000' is ambiguous");
  refuses(with_values({"500", "1.500", "750"}), "'1.500' is ambiguous");
  refuses(with_values({"0,5", "6.265"}), "'6.265' is ambiguous");
  refuses(with_values({"1.1", "1.10"}), "is the same number as");
}

TEST_CASE("tables that are joined end to end must have the same columns") {
  const std::string first = header + "al,1,x,A,A\nal,2,y,B,B\n";
  CHECK(summary(read(first + "a,label,trial,subject,response\nx,A,1,bo,B\n")) ==
        "L1:x+ y- al+- bo-. ");
  refuses(first + "participant,trial,a,label,resp\nbo,1,x,A,B\n",
          "line 5: the header above this row has no column for the response");
  refuses(first + "id,trial,a,label,response\nbo,1,x,A,B\n", "no column for the participant");
}

TEST_CASE("several files are one table, or one person each") {
  const TemporaryFile al("trial,a,label,response\n1,x,A,A\n2,y,B,B\n");
  const TemporaryFile bo("trial;a;label;response\n1;x;A;B\n");
  const std::array paths{al.path(), bo.path()};
  const Experiment experiment = io::read_trials(paths, {{"a"}});
  CHECK(experiment.lists.size() == 1);
  CHECK(experiment.lists[0].responses == std::vector<Responses>{{1, 1}, {0, 1}});
  CHECK(sets_seen(experiment.lists[0], bo.path().string()) == 1);
  CHECK_THROWS_WITH_AS(
      io::read_trials(paths, {.features = {"a"}, .columns = {{"participant", ""}}}),
      Contains("repeats the trial of line 2 of"), Error);
}

TEST_CASE("the row filter and the missing codes") {
  const std::string text =
      "phase,trials.thisN,a,corrAns,key_resp.keys\n"
      "practice,,w,A,\ntrain,0,x,A,A\nTest,1,y,B,-99\ntrain,2,z,B,B\n";
  const auto kept = [&](const std::vector<std::string>& where) {
    return summary(read(text, {.where = where, .missing = {"-99"}}));
  };
  refuses(text, "leave such rows out with `where` trials.thisN!=");
  for (const char* condition :
       {"trials.thisN!=", "phase=train,test", "phase != practice", "trial>=0"})
    CHECK(kept({condition}) == "L1:x+ y- z- 1+.- ");
  CHECK(kept({"trial<2"}) == "L1:x+ y- 1+. ");
  CHECK(kept({"trial<=2", "a!=y"}) == "L1:x+ z- 1+- ");
  refuses(text, "the value 'practise' of phase, which no row has",
          {.where = {"phase!=practise", "trial!="}});
  refuses(text, "but the headings are 'phase'", {.where = {"stage=train"}});
  refuses(text, "`where` needs COLUMN=VALUES", {.where = {"phase<train"}});
  refuses(text, "no row is left", {.where = {"trial>5"}});
  refuses(text, "`recode` names 'b'", {.recode = {{"b", {}}}});
}

TEST_CASE("a rule may describe either category, unless a label means yes") {
  const auto with = [](const char* first, const char* second, const char* positive = "") {
    const Experiment experiment =
        read(join_text("trial,a,label\n1,x,", first, "\n2,y,", second), {.positive = positive});
    return summary(experiment) + (experiment.either_category ? "either" : "");
  };
  for (const auto& [no, yes] : {std::pair("no", "yes"),
                                {"0", "1"},
                                {"out", "in"},
                                {"not wug", "wug"},
                                {"nonmember", "member"},
                                {"no-go", "stop"}}) {
    CHECK(with(no, yes) == "L1:x- y+ ");
  }
  CHECK(with("south", "north") == "L1:x- y+ either");
  CHECK(with("notched", "plain") == "L1:x+ y- either");
  CHECK(with("A", "B", "b") == "L1:x- y+ ");
  CHECK(with("1", "0", "0") == "L1:x- y+ ");
  for (const char* name : {"ant", "zebra"}) {
    CHECK(summary(read(join_text("concept,trial,a,label\nc,1,x,cat\nc,2,y,dog\nd,1,x,", name,
                                 "\nd,2,y,mole\n"))) == "L1:x+ y- L1:x+ y- ");
  }
}

TEST_CASE("answers from another table join by the numbers and labels of the files") {
  const auto joined = [](std::string_view trials, std::string_view answers, TrialOptions options) {
    const TemporaryFile file(answers);
    options.responses = {file.path()};
    return read(trials, options);
  };
  const std::string gaps = "concept,trial,a,label\nc,1,x,1\nc,2,y,0\nc,4,z,1\nc,5,x,0\nd,1,x,1\n";
  const std::string answers =
      "subject,concept,set,object,response\nal,c,4,1,1\nal,c,2,1,0\nal,e,1,1,0\n";
  const Experiment experiment = joined(gaps, answers, {});
  CHECK(summary(experiment) == "L1:x+ y- z+ x- al.-+. L1:x+ ");
  CHECK(experiment.warnings ==
        std::vector<std::string>{"answers are left out, as the data lack their lists: e",
                                 "no answer is about these lists: d L1"});
  CHECK(summary(joined(gaps, answers, {.positive = "0"})) == "L1:x- y+ z- x+ al.+-. L1:x- ");
  CHECK(summary(joined(gaps, "id,concept,trial,key\nal,c,5,j\n",
                       {.columns = {{"participant", "id"}, {"response", "key"}},
                        .recode = {{"response", {{"j", "1"}}}}})) ==
        "L1:x+ y- z+ x- al...+ L1:x+ ");
  CHECK_THROWS_WITH_AS(joined(gaps, answers + "al,c,3,1,1\n", {}),
                       Contains("'3' is not a trial of concept c"), Error);
  CHECK_THROWS_WITH_AS(joined(gaps, answers, {.columns = {{"block", "round"}}}),
                       Contains("'round', which no table has"), Error);
  CHECK(summary(joined("subject,trial,a,label\nal,1,x,A\nal,2,y,B\nbo,1,y,B\n",
                       "subject,trial,response\nbo,1,A\nal,2,B\n", {})) ==
        "al:x+ y- al.- bo:y- bo+ ");
  CHECK(summary(joined("c L1 0 0 T circle blue 1 0 0\nc L1 1 0 F circle green 1 0 0\n",
                       "subject,concept,list,set,object,response\nal,c,L1,1,0,false\n",
                       wudsy::paper_format())) == "L1:bluecircle1+ greencircle1- al.- ");
}

TEST_CASE("the design says what was understood") {
  const TemporaryFile file(
      "Subject,trial,a,category,response,note\nal,0,,,,\nal,1,x,A,A,\"odd\nal,2,y,B,B,\n"
      "al,3,y,B,B,one\"\nal,4,x,B,A,\nbo,1,y,B,B,\nbo,2,x,A,,\n");
  CHECK(describe(io::read_trials(file.path(), {{"a"}})) ==
        "The design: 2 participants, 1 concept, 2 lists, 2 stimuli, 3 answers\n"
        "  Columns: participant=Subject, trial=trial, label=category, response=response\n"
        "  Left out for having no features and no label: 1 row\n"
        "  The label that counts as true: a; a rule may describe either category\n"
        "  Trials without a response: 1\n"
        "  The values of a: x, y\n"
        "  Accuracy: 67%, from 50% to 100% a person\n"
        "  Stimuli that have both labels for one person and concept: 1\n"
        "Warning: a quoted cell runs over several lines, which are one row; if the quotes are "
        "stray, the rows between them are lost: " +
            file.path().string() + ", lines 3 to 5\n");
}

}  // namespace trials_test
