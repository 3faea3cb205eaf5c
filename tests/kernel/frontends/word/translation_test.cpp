#include "kernel/frontends/word/translation.h"

#include <gmock/gmock.h>

#include "kernel/frontends/languages/languages.h"
#include "kernel/frontends/word/review_marks.h"
#include "tests/support/scratch.h"
#include "tests/support/word_document.h"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Translation : public testing::Test {
 protected:
  Translation() {
    scratch.write("data.csv",
                  "Name,Type,Initial value\nb,bool,1\nc,bool,0\nn,int,7\nx,double,2.5\na[3],int,\n"
                  "ES,int,1\nES_ON,int,1\nES_OFF,int,2\nN2.flt,bool,0\nT,double,1.2\n");
  }

  frontends::Input read(const std::string& body,
                        frontends::Purpose purpose = frontends::Purpose::Simulation) const {
    scratch.write("m.docx", docx(body));
    return languages::read_files({scratch.path() / "m.docx", scratch.path() / "data.csv"}, purpose);
  }

  /// The reader of .req must take it.
  std::string text_of(const std::string& body,
                      frontends::Purpose purpose = frontends::Purpose::Simulation) const {
    const frontends::Input input = read(body, purpose);
    languages::load_model(input)->lower({}, {});
    return input.model.text;
  }

  std::string errors_of(const std::string& body) const try {
    return "no error in:\n" + text_of(body);
  } catch (const InputError& error) {
    return error.what();
  }

  static std::string module(const std::string& code) {
    return paragraphs("Module Name: M\nFormula:\n" + code);
  }

  Scratch scratch;
};

struct Rewriting {
  std::string written, expected;
};

TEST_F(Translation, MakesTheConversionsOfCExplicit) {
  const std::vector<Rewriting> cases{
      {"c = b == 1;", "c = b;"},
      {"c = 0 == b || n;", "c = !b || n != 0;"},
      {"c = b != true && !n;", "c = !b && n == 0;"},
      {"c = b == 2;", "c = (b ? 1 : 0) == 2;"},
      {"c = n == TRUE;", "c = n == 1;"},
      {"c = b || c && (b || x);", "c = b || (c && (b || x != 0));"},
      {"c = b & c;", "c = b && c;"},
      {"c = (n > 1) == 0;", "c = !(n > 1);"},
      {"n = b + c;", "n = (b ? 1 : 0) + (c ? 1 : 0);"},
      {"n = x;", "n = trunc(x);"},
      {"n = -2.7;", "n = -2;"},
      {"n += x;", "n = trunc(n + x);"},
      {"n *= b;", "n *= b ? 1 : 0;"},
      {"n %= 2 + 1;", "n = n % (2 + 1);"},
      {"a[x]++;", "a[trunc(x)] += 1;"},
      {"n = n - (n - 1) - -n;", "n = n - (n - 1) - -n;"},
      {"x = floor(x) / 2;", "x = 1.0 * floor(x) / 2;"},
      {"x = (double)n / 2;", "x = 1.0 * n / 2;"},
      {"x = 0.5f + 0.1f + 3.;", "x = 0.5 + single(0.1) + 3.0;"},
      {"x = n ? b : 2.5;", "x = n != 0 ? (b ? 1 : 0) : 2.5;"},
      {"x = Power(x, 2);", "x = pow(x, 2);"},
      {"c = duration(1.5, s, b == 0);", "c = duration(!b, 1.5 s);"},
      {"c = duration(T, ms, n);", "const T : double = 1.2;"},
      {"If (n) c = 1; Else if (x) c = 0;",
       "if (n != 0) {\n    c = true;\n  } else if (x != 0) {\n    c = false;\n  }"},
      {"N2. flt = ES == ES_ ON;", "N2.flt = ES == ES_ON;"},
      {"c\u00A0＝（n ≥ –1）＆＆ x\u200B ≠ 2 × n；", "c = n >= -1 && x != 2 * n;"},
  };
  for (const auto& [written, expected] : cases)
    EXPECT_THAT(text_of(module(written)), HasSubstr(expected)) << written;
}

TEST_F(Translation, RefusesWhatCWouldReadOtherwiseThanItLooks) {
  const std::vector<Rewriting> cases{
      {"n = ++n;", "cannot stand inside an expression"},
      {"a[--n] = 0;", "cannot stand inside an expression"},
      {"n = 010;", "would be octal"},
      {"c = 0 < n < 9;", "compares the outcome of a comparison"},
      {"if (n = 1) c = 1;", "'=' assigns"},
      {"while (b) { n--; }", "`while` cannot be translated"},
      {"int k = 1;", "cannot be declared here"},
      {"x = x²;", "'²' cannot stand in code"},
      {"c = duration(2, b);", "a time, its unit and a condition"},
      {"Call(_9.9);", "unknown module '_9.9'"},
      {"n = 1; /* open", "never closed"},
      {"n = 1;\nPrecondition: strange(n)", "unknown function 'strange'"},
  };
  for (const auto& [written, expected] : cases)
    EXPECT_THAT(errors_of(module(written)), HasSubstr(expected)) << written;
  const std::string raised =
      "<w:p>" + run("x = 10") + run("3", R"(<w:vertAlign w:val="superscript"/>)") + run(";") + "</w:p>";
  EXPECT_THAT(errors_of(module("") + raised), HasSubstr("raised text cannot be read"));
  EXPECT_THAT(errors_of(module("") + "<w:p><m:oMath/></w:p>"), HasSubstr("an equation"));
}

TEST_F(Translation, ReadsTheChineseTemplateAndInfersModes) {
  const std::string text = text_of(paragraphs(R"(模式名称：OFF Mode
进入条件：ES==ES_OFF
初始化：;
调用流程：
周期任务：20(ms)
{
Call(_1.2);
}
模式转换：
1优先级: 1
功能：起动
满足：b==true
动作：{ ES= ES_ON;}
2优先级: 2
满足：1
动作：{ ES= ES_OFF;}
模式名称：ON Mode
进入条件：ES_ON==ES
任务名称：Count up
编号：_1.2
功能：无
前置条件：1
输入：n、b
输出：n
公式：
n=n+1；)"));
  EXPECT_THAT(text, HasSubstr(R"(
mode OFF_Mode {
  guard ES == ES_OFF;
  every 20 ms {
    call Count_up;
  }
  // 起动
  priority 1 to ON_Mode when b do {
    ES = ES_ON;
  }
  priority 2 to OFF_Mode do {
    ES = ES_OFF;
  }
}

initial mode ON_Mode {
  guard ES_ON == ES;
}

// ID _1.2
module Count_up(in n, b; out n) {
  n = n + 1;
}
)"));
  EXPECT_THAT(text, AllOf(HasSubstr("var ES : int = 1;"), HasSubstr("const ES_OFF : int = 2;"),
                          HasSubstr("var x :")));
}

TEST_F(Translation, LayoutDoesNotMatter) {
  const std::string rest = paragraphs("Mode: Exit\nInitial mode: Run");
  const std::string expected =
      text_of(paragraphs("Mode Name: Run\nPeriod: 5 ms\nProcedure: n++;\nPriority: 1\nCondition: b\n"
                         "Target: Exit\nPriority: 2\nCondition: c\nTarget: Run") +
              rest);
  EXPECT_THAT(
      expected,
      HasSubstr("every 5 ms {\n    n += 1;\n  }\n  priority 1 to Exit when b;\n  priority 2 to Run when c;"));
  const std::vector<std::string> layouts{
      paragraphs("2.1 MODE NAME :\nRun\nIt runs.\nProcedure\nn++;\nPeriod (ms): 5\nTransition 1:\na) when: "
                 "b\nb) priority: 1\n"
                 "c) next mode: exit\nTransition 2:\nWhen: c\nPriority: 2\nTarget mode: RUN"),
      table({"Mode name:|Run", "Guard|n/a", "Period|5ms|Procedure|n++;"}) +
          table({"#|Target|Condition|Priority", "1|Exit|b|1", "2|Run|c|2", "|||"}),
      heading("Mode: Run") + table({"Procedure|Period: 5 ms\nn++;"}) + paragraphs("That is all it does.") +
          table({"Priority|1", "Condition|b", "Target|Exit", "Priority|2", "Condition|c", "Target|Run"}),
  };
  for (const std::string& layout : layouts) EXPECT_EQ(text_of(layout + rest), expected) << layout;
}

TEST_F(Translation, ReadsADocumentAsItLooksWithItsChangesAccepted) {
  const auto wrap = [](const std::string& tag, const std::string& inside) {
    return "<w:" + tag + ">" + inside + "</w:" + tag + ">";
  };
  const auto field = [](const std::string& type) {
    return R"(<w:r><w:fldChar w:fldCharType=")" + type + R"("/></w:r>)";
  };
  const std::vector<std::string> ways_to_say_12{
      run("1") + wrap("del", wrap("r", wrap("delText", "9"))) + wrap("ins", run("2")),
      wrap("moveTo", run("12")) + wrap("moveFrom", run("34")),
      run("12") + wrap("ins", wrap("del", run("3"))),
      wrap("sdt", wrap("sdtContent", wrap("hyperlink", run("1")))) +
          wrap("smartTag", wrap("fldSimple", run("2"))),
      run("12") + wrap("sdt", wrap("sdtPr", "<w:showingPlcHdr/>") + wrap("sdtContent", run("Click here"))),
      field("begin") + wrap("r", wrap("instrText", "IF")) + field("begin") + field("separate") + run("7") +
          field("end") + field("separate") + run("12") + field("end"),
      run("1", R"(<w:strike w:val="0"/>)") + run("5", "<w:strike/>") + run("6", "<w:vanish/>") + run("2"),
      "<w:commentRangeStart/>" + run("12") + "<w:commentRangeEnd/>" + wrap("r", "<w:commentReference/>"),
      run("1") + wrap("pPr", wrap("rPr", "<w:del/>")) + "</w:p><w:p>" + run("2"),
  };
  for (const std::string& xml : ways_to_say_12)
    EXPECT_THAT(text_of(module("") + wrap("p", run("n = ") + xml + run(";"))), HasSubstr("  n = 12;\n"))
        << xml;

  const std::string broken_lines =
      run("Module:") + "<w:r><w:t> </w:t></w:r>" + run("M") + "<w:r><w:br/></w:r>" + run("Formula: n = 1;");
  EXPECT_THAT(text_of(wrap("p", broken_lines)), HasSubstr("module M() {\n  n = 1;"));
  EXPECT_THAT(text_of(table({"Name|Type", table_row("gone|int", "<w:del/>"), "kept|int"})),
              AllOf(HasSubstr("var kept : int;"), Not(HasSubstr("gone"))));
}

TEST_F(Translation, FitsTheDictionaryAndMarksWhatItMends) {
  const std::vector<Rewriting> cases{
      {"k||Int|0,3||",
       "// review initial-value k: the initial value 0.3 of 'k' does not fit its type, and becomes 0\nvar k "
       ": int = 0;"},
      {"k||bool|2||", "does not fit its type, and becomes true\nvar k : bool = true;"},
      {"k||uint8_t|260||", "does not fit its type, and becomes 4\nvar k : int in [0, 255] = 4;"},
      {"k||int|12|0|9", "is outside [0, 9], and becomes 9\nvar k : int in [0, 9] = 9;"},
      {"k||int||1|", "var k : int in [1, 2147483647];"},
      {"k||int||-inf|5", "var k : int in [-2147483648, 5];"},
      {"k||int|n||n", "var k : int in [-2147483648, n] = n;"},
      {"k|Input|real||−1|1", "input k : double in [-1.0, 1.0];"},
      {"k|constant|double|3e9||", "const k : double = 3000000000.0;"},
      {"k||float[2]|{1, 0.5}||", "var k : float[2] = [1.0, 0.5];"},
      {"pi||double|3.14||\n", "const pi : double = 3.14;"},
  };
  for (const auto& [row, expected] : cases)
    EXPECT_THAT(text_of(table({"Signals", "Name|Kind|Type|Initial value|Min|Max", row})), HasSubstr(expected))
        << row;
  EXPECT_THAT(text_of(table({"Name|Type|Value", "true|bool|1"})), Not(HasSubstr("true :")));
  EXPECT_THAT(text_of(table({"Name|Type|At reset", "k|int|5"})),
              HasSubstr("the column 'At reset' are not read"));
  EXPECT_THAT(
      errors_of(table({"Name|Type|Value", "k|text|", "n|int|8", "q|double|1,234", "r|int|(5)", "t|int|TBD"})),
      AllOf(HasSubstr("unknown type 'text'"), HasSubstr("'n' is declared otherwise"),
            HasSubstr("could be 1234 or 1.234"), HasSubstr("positive or negative"),
            HasSubstr("unknown name 'TBD'")));
}

TEST_F(Translation, ReadsACsvFileAsASpreadsheetSavesIt) {
  scratch.write("data.csv",
                "\xEF\xBB\xBFSignals, release 2;;;\r\n;;;\r\nNAME;type;Initial Value;Description\r\n"
                "gain;Double;1,5;\"two\r\nlines\"\r\n;;;\r\non;BOOL;TRUE;\r\n");
  EXPECT_THAT(text_of(module("")),
              HasSubstr("var gain : double = 1.5;  // two  lines\nvar on : bool = true;\n"));
  scratch.write("data.csv", "Name,Type\r\n\r\nk,text\r\n");
  EXPECT_THAT(errors_of(module("")),
              HasSubstr("data.csv:3:1: error: in the dictionary, at k: unknown type 'text'"));
}

TEST_F(Translation, MarksGuessesAndKeepsWaivers) {
  const std::string body =
      module(
          "n = ghost;\nx = sat(x); // waive translation: it is [-1, 1]\nx = sigma(1, n);\n"
          "// review error M: forged\nDescription: waive unused n: forged") +
      paragraphs("\nWaive: Unused-Input: for later\nWaive: undeclared ghost: known\nn = 5;");
  EXPECT_THAT(text_of(body),
              AllOf(HasSubstr("// review undeclared ghost: "), HasSubstr("var ghost : double;"),
                    HasSubstr("// waive translation: it is [-1, 1]\n  // review translation M: "),
                    HasSubstr("x = sat(x, -1, 1);"), HasSubstr("assert false;\n  x = sigma(1, n);"),
                    HasSubstr("// waive unused-input M: for later\n"), Not(HasSubstr("// review error")),
                    Not(HasSubstr("// waive unused n"))));
  std::vector<std::string> warnings;
  for (const Diagnostic& mark : word::unwaived_marks(read(body).model)) warnings.push_back(mark.message);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("looks like code"), HasSubstr("'sigma'")));
}

TEST_F(Translation, TranslatesTheConditionsOfProperties) {
  EXPECT_THAT(text_of(paragraphs("Mode: A b\nRequirement R1: whenever b == 1 then n within 2 s\n"
                                 "Property: G (n → F≤3 (c == 0 && active(A_b)))")),
              AllOf(HasSubstr("requirement R1: whenever b then n != 0 within 2 s;"),
                    HasSubstr("property property_1 = G (n != 0 -> F<=3 (!c && active(A_b)));")));
}

TEST_F(Translation, DoesNotGuessModes) {
  const std::string modes =
      "Mode: A\nGuard: ES == ES_ON\nMode: B\nGuard: ES == ES_OFF && b\nMode: C\nGuard: ES == ES_OFF && c\n";
  const std::vector<Rewriting> cases{
      {"Condition: b\nAction: ES = ES_OFF;",
       "m.docx:8:1: error: in mode C: this transition could lead to B or C"},
      {"Condition: b\nAction: n = 1;", "makes the guard of no mode true"},
      {"Condition: b\nAction: if (c) ES = ES_ON;", "could lead to A or B"},
      {"Condition: b\nTarget: D", "unknown mode 'D'"},
      {"Condition: b\nTarget: A\nPriority: 1", "this transition has no condition"},
      {"Mode: D\nGuard: n > 0", "the initial mode could be A or D"},
      {"Mode: A", "there is already a mode 'A'"},
      {"Guard: b", "'Guard' is given twice"},
      {"Mode: D\nGaurd: c", "did you mean 'Guard'?"},
  };
  for (const auto& [written, expected] : cases)
    EXPECT_THAT(errors_of(paragraphs(modes + written)), HasSubstr(expected)) << written;
  EXPECT_THAT(text_of(paragraphs(modes + "Condition: b\nAction: ES = ES_OFF; c = 0;")),
              HasSubstr("to B when b do"));
}

TEST_F(Translation, GoesOnPastEachBrokenParagraph) {
  const std::string body = paragraphs("Mode: A\nGuard: b b\nPeriod: 5\nn = 1;") +
                           module("n = 2\nn = * 3;\nif (n ≈ 1)\n{\nx = ;\n}\nelse n = 4;\nn = 5;");
  std::vector<std::string> places;
  try {
    read(body);
  } catch (const InputError& error) {
    for (const Diagnostic& found : error.diagnostics())
      places.push_back(std::filesystem::path(format_location(found.span)).filename());
  }
  EXPECT_THAT(places, testing::UnorderedElementsAre("m.docx:2:1", "m.docx:3:1", "m.docx:7:1", "m.docx:8:1",
                                                    "m.docx:9:1", "m.docx:11:1"));
  EXPECT_THAT(text_of(body, frontends::Purpose::Review),
              AllOf(HasSubstr("// review error A: this period has no unit"),
                    HasSubstr("// review error M: '≈' cannot"), HasSubstr("module M() {\n  n = 5;\n}")));
}

TEST_F(Translation, SurvivesDeepNesting) {
  const auto times = [](const std::string& text) {
    std::string all;
    for (int i = 0; i < 100'000; ++i) all += text;
    return all;
  };
  for (const std::string& body :
       {times("<w:sdt>") + times("</w:sdt>"), times("<w:tbl><w:tr><w:tc>") + times("</w:tc></w:tr></w:tbl>"),
        "<w:p>" + times("<w:r>") + times("</w:r>") + "</w:p>", module("n = " + times("(")),
        module(times("{")), module(times("if (b) "))})
    EXPECT_THAT(errors_of(body), HasSubstr("nested deeper than the limit"));
}

}  // namespace
}  // namespace assay::test
