#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/frontends/word/docx_content.h"
#include "kernel/frontends/word/unread.h"
#include "kernel/requirements/review/lint.h"
#include "tests/support/scratch.h"
#include "tests/support/word_document.h"

namespace assay::test {
namespace {

class WordFormatting : public testing::Test {
 protected:
  static std::string style(const char* type, const char* id, const char* look, const char* base = "") {
    return fmt::format(
        R"(<w:style w:type="{}" w:styleId="{}"><w:basedOn w:val="{}"/><w:rPr>{}</w:rPr></w:style>)", type, id,
        base, look);
  }

  static std::string paragraph(const std::string& runs, const char* style_id = "") {
    return fmt::format(R"(<w:p><w:pPr><w:pStyle w:val="{}"/></w:pPr>{}</w:p>)", style_id, runs);
  }

  static std::string styled(const char* text, const char* id, const char* direct = "") {
    return run(text, fmt::format(R"(<w:rStyle w:val="{}"/>{})", id, direct));
  }

  std::string save(const std::string& body, const std::string& styles = "") const {
    scratch.write("m.docx", docx(body, styles));
    return scratch.path() / "m.docx";
  }

  /// With a bar after each paragraph.
  static std::string to_text(const word::DocxContent& content) {
    std::string text;
    for (const auto& item : content) {
      if (const auto* found = std::get_if<word::DocxParagraph>(&item)) {
        text += found->text + '|';
        continue;
      }
      for (const word::DocxTable::Row& row : std::get<word::DocxTable>(item).rows) {
        for (const word::DocxTable::Cell& cell : row) text += to_text(cell.content);
      }
    }
    return text;
  }

  std::string seen_in(const std::string& body, const std::string& styles = "") const {
    word::UnreadContent omissions;
    return to_text(word::read_content(save(body, styles), omissions));
  }

  Scratch scratch;
};

TEST_F(WordFormatting, HiddenAndStruckTextFollowTheStyleHierarchy) {
  const std::string styles =
      style("character", "Hide", "<w:vanish/>") + style("character", "Heir", "", "Hide") +
      style("character", "Show", R"(<w:vanish w:val="0"/>)", "Hide") +
      style("character", "Cut", "<w:strike/>") + style("character", "Cut2", "<w:dstrike/>") +
      style("character", "A", "", "B") + style("character", "B", "<w:vanish/>", "A") +
      style("paragraph", "Old", "<w:strike/>") + style("paragraph", "Old2", "<w:dstrike/>");
  const std::vector<std::pair<std::string, const char*>> cases{
      {paragraph(run("1") + styled("2", "Hide") + styled("3", "Heir") + styled("4", "Show")), "14|"},
      {paragraph(run("1") + styled("2", "Hide", R"(<w:vanish w:val="false"/>)") + styled("3", "A")), "12|"},
      // Two styles that both strike text leave it plain, unless the line is double.
      {paragraph(run("1") + styled("2", "Cut") + styled("3", "Cut", "<w:strike/>"), "Old"), "2|"},
      {paragraph(styled("1", "Cut2") + run("2", R"(<w:dstrike w:val="0"/>)"), "Old2"), "2|"},
      {paragraphs("1") + paragraph(run("2"), "Old") + paragraphs("3"), "1|3|"},
      {"<w:p><w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>" + run("1") + "</w:p>" + paragraphs("2"), "12|"},
      {table({"1", table_row("2", "<w:hidden/>"), "3"}), "1|3|"}};
  for (const auto& [body, expected] : cases) EXPECT_EQ(seen_in(body, styles), expected) << body;

  const std::string one_and_two = paragraph(run("1") + run("2", R"(<w:strike w:val="0"/>)"));
  EXPECT_EQ(seen_in(one_and_two,
                    "<w:docDefaults><w:rPrDefault><w:rPr><w:strike/></w:rPr></w:rPrDefault></w:docDefaults>"),
            "2|");
  EXPECT_EQ(seen_in(one_and_two,
                    R"(<w:style w:type="paragraph" w:default="1"><w:rPr><w:strike/></w:rPr></w:style>)"),
            "2|");
}

TEST_F(WordFormatting, ATableStyleAppliesToTheRegionsThatTheTableAsksFor) {
  const auto seen_with = [&](const char* region, const char* look) {
    std::string body = table({"a|b", "c|d", "e|f"});
    body.insert(body.find("<w:tr>"),
                fmt::format(R"(<w:tblPr><w:tblStyle w:val="T"/><w:tblLook {}/></w:tblPr>)", look));
    return seen_in(body,
                   style("table", "T", "", "Base") +
                       fmt::format(R"(<w:style w:type="table" w:styleId="Base"><w:tblStylePr w:type="{}">)"
                                   "<w:rPr><w:strike/></w:rPr></w:tblStylePr></w:style>",
                                   region));
  };
  EXPECT_EQ(seen_with("lastRow", R"(w:lastRow="1")"), "a|b|c|d|||");
  EXPECT_EQ(seen_with("lastRow", R"(w:lastRow="0")"), "a|b|c|d|e|f|");
  EXPECT_EQ(seen_with("firstCol", R"(w:val="04A0")"), "|b||d||f|");
  EXPECT_EQ(seen_with("band1Horz", R"(w:val="04A0")"), "a|b|||e|f|");
  EXPECT_EQ(seen_with("wholeTable", ""), "||||||");
}

TEST_F(WordFormatting, RaisedAndLoweredTextIsNeverPartOfANumber) {
  const std::string styles = style("character", "Up", R"(<w:vertAlign w:val="superscript"/>)") +
                             style("character", "Down", R"(<w:vertAlign w:val="subscript"/>)");
  const auto at = [](const char* text, const char* height) {
    return run(text, fmt::format(R"(<w:position w:val="{}"/>)", height));
  };
  const std::vector<std::pair<std::string, const char*>> cases{
      {run("10") + styled("2", "Up"), "10↑2|"},
      {run("10") + styled("2", "Up", R"(<w:vertAlign w:val="baseline"/>)"), "102|"},
      {run("10") + at("2", "6"), "10↑2|"},
      {run("10") + at("2", "1.5pt"), "10↑2|"},
      {at("10", "6") + at("2", "6"), "102|"},
      {run("101") + styled("2", "Down"), "101↓2|"},
      {run("101") + at("2", "-4"), "101↓2|"},
      {run("N") + styled("2", "Down") + run(" > 1"), "N2 > 1|"}};
  for (const auto& [runs, expected] : cases) EXPECT_EQ(seen_in(paragraph(runs), styles), expected) << runs;
}

TEST_F(WordFormatting, TheSymbolFontIsReadAsItIsDrawn) {
  const char* symbol = R"(<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>)";
  const std::vector<std::pair<std::string, const char*>> cases{
      {run("5 ") + run("m", symbol) + run("s"), "5 μs|"},
      {styled("2.5 £ p ³ Z", "Greek"), "2.5 ≤ π ≥ Ζ|"},
      {run("\uF06D\uF0B9", symbol), "μ≠|"},
      {styled("m", "Greek", R"(<w:rFonts w:asciiTheme="minorHAnsi"/>)"), "m|"},
      {R"(<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:sym w:font="Symbol" w:char="00D9"/></w:r>)", "μ∧|"},
      {run("1", R"(<w:rFonts w:ascii="Wingdings"/>)"), "⟨symbol⟩|"},
      {R"(<w:r><w:instrText>SYMBOL 109 \f "Symbol"</w:instrText></w:r>)", "⟨symbol⟩|"}};
  for (const auto& [runs, expected] : cases)
    EXPECT_EQ(seen_in(paragraph(runs), style("character", "Greek", symbol)), expected) << runs;
}

TEST_F(WordFormatting, ADocumentSaysHowMuchOfItIsNotRead) {
  EXPECT_FALSE(word::describe_unread(save(heading("Modes") + paragraphs("Mode: A\n\nGuard: true"))));
  const std::string body = paragraphs("Dear reader,\nID: 7\nMode: A\nIt never overheats.\nGuard: true") +
                           paragraph(run("&& false", "<w:strike/>")) + paragraphs("") +
                           paragraph("<w:r><w:footnoteReference/><w:pict><w:txbxContent/></w:pict></w:r>");
  EXPECT_THAT(render(word::describe_unread(save(body)).value()),
              testing::AllOf(testing::HasSubstr("4 of the 6 paragraphs"),
                             testing::HasSubstr("paragraphs 1-2, 4, 8\n"),
                             testing::HasSubstr("struck-out text: in paragraphs 6\n"),
                             testing::HasSubstr("text boxes: 1"), testing::HasSubstr("comments: 1")));
}

TEST_F(WordFormatting, LintBlamesTheParagraphOfEachMark) {
  const std::string body = table({"Name|Type", "n|int"}) +
                           paragraphs("Mode: A\nn == 3 at first\nPeriod: 1 s\nn = n % 2;\nn = * 3;");
  frontends::InstrumentedModel instrumented =
      languages::instrument(languages::read_files({save(body)}, frontends::Purpose::Review), "");
  std::map<std::string_view, std::string> places;
  for (const review::LintFinding& finding : review::lint(instrumented, {}))
    places[finding.kind] = std::filesystem::path(format_location(finding.span)).filename();
  EXPECT_EQ(places["translation"], "m.docx:6:1");
  EXPECT_EQ(places["error"], "m.docx:9:1");
}

TEST_F(WordFormatting, AllCapsAreReadAsCapitalsExceptInAHeading) {
  const std::string styles = style("character", "Caps", "<w:caps/>");
  EXPECT_EQ(seen_in(paragraph(run("x = ") + run("k_2", "<w:caps/>"))), "x = K_2|");
  EXPECT_EQ(seen_in(paragraph(styled("a", "Caps") + styled("b", "Caps", R"(<w:caps w:val="0"/>)")), styles),
            "Ab|");
  EXPECT_EQ(seen_in(paragraph(run("Tank", "<w:caps/>"), "Heading1")), "Tank|");
}

}  // namespace
}  // namespace assay::test
