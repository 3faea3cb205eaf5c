// The XML of a document's body is built from these elements:
//
// - `p` is a paragraph. It consists of *runs* (`r`), which are pieces of text with one formatting, and `t` is
//   the text of a run. The *paragraph mark* is the invisible character at its end, which has a formatting of
//   its own.
// - `tbl` is a table, `tr` a row, and `tc` a cell. `gridSpan` and `vMerge` merge cells across and downwards,
//   and `gridBefore` skips columns at the start of a row.
// - A name that ends in `Pr` holds properties, such as `pPr` for a paragraph and `rPr` for a run.
// - `ins`, `del`, `moveTo` and `moveFrom` are tracked changes, and `sdt` is a form control.
// - `fldChar` and `instrText` make up a *field*, which is text that Word computes, such as a cross-reference.
// - `altChunk` and `subDoc` include another file.

#include "kernel/frontends/word/docx_content.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "kernel/frontends/word/characters.h"
#include "kernel/frontends/word/styles.h"
#include "kernel/frontends/word/symbol_font.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

using pugi::xml_node;

constexpr int max_depth = 100;
/// The smallest vertical shift of text that counts as a superscript or subscript, in half points. A smaller
/// shift is not visible, and converters from PDF leave such shifts behind.
constexpr double min_visible_shift = 2;

bool is_deleted(xml_node properties) {
  return std::ranges::any_of(std::array{"del", "moveFrom", "cellDel"},
                             [&](const char* name) { return !child(properties, name).empty(); });
}

bool is_heading_style(const std::string& name) {
  return name.starts_with("heading") || name == "title" || name == "caption";
}

/// A subscript 2 after "N" is part of the name N2, but after "101" it would mean base 2.
bool ends_in_name(std::string_view text) {
  std::size_t begin = text.size();
  while (begin > 0 && is_identifier_part(text[begin - 1])) --begin;
  return begin < text.size() && is_identifier_start(text[begin]);
}

/// A paragraph whose runs are still being collected.
struct PartialParagraph {
  DocxStyles::HierarchyLevel style;
  std::string text;
  std::optional<double> baseline;  ///< The vertical position of its first run.
  bool has_hidden_text = false;
  bool is_heading = false;  ///< In a heading, "All caps" is only decoration, and does not change a name.

  void append(const std::string& run, const RunFormat& format) {
    const bool is_blank = trimmed(run).empty();
    if (format.is_hidden || format.is_struck) {
      has_hidden_text = has_hidden_text || !is_blank;
      return;
    }
    if (!is_blank) {
      if (!baseline) baseline = format.position;
      const double shift = format.position - *baseline;
      // A raised 3 after 10 must not be read as 103. Word lowers equations and pictures just to align them.
      if (format.vertical_alignment == "superscript" || shift >= min_visible_shift) {
        text += "↑";
      } else if ((format.vertical_alignment == "subscript" || shift <= -min_visible_shift) &&
                 !ends_in_name(text) && !run.starts_with("⟨") && !run.starts_with(picture_placeholder)) {
        text += "↓";
      }
    }
    const bool is_in_capitals = format.is_in_capitals && !is_heading && run != picture_placeholder;
    for (const char c : run)
      text += is_in_capitals && c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
};

class DocxContentReader {
 public:
  DocxContentReader(const std::string& path, UnreadContent& unread)
      : package_(path),
        main_part_(related_part(package_, "", "officeDocument", "word/document.xml")),
        styles_(parse_part(package_, related_part(package_, main_part_, "styles", "word/styles.xml"))),
        unread_(unread) {}

  DocxContent read() {
    const pugi::xml_document xml = parse_part(package_, main_part_);
    const xml_node body = child(xml.document_element(), "body");
    if (body.empty()) package_.reject_as_broken("it has no text");
    return read_blocks(body, 0, {});
  }

 private:
  /// Visits the child elements of `parent`, and descends into those that only wrap other elements.
  template <class Visit>
  void for_each_element(xml_node parent, int depth, const Visit& visit) const {
    static const std::set<std::string_view> wrappers{"bdo",       "customXml", "dir",        "fldSimple",
                                                     "hyperlink", "ins",       "moveTo",     "ruby",
                                                     "rubyBase",  "sdt",       "sdtContent", "smartTag"};
    if (depth > max_depth)
      package_.reject_as_broken(fmt::format("it is nested deeper than the limit of {}", max_depth));
    for (const xml_node node : parent) {
      if (!wrappers.contains(local_name(node))) {
        visit(node, depth + 1);
      } else if (!is_on(child(child(node, "sdtPr"), "showingPlcHdr"))) {  // Skip an empty form control.
        for_each_element(node, depth + 1, visit);
      }
    }
  }

  std::vector<std::pair<xml_node, int>> undeleted_children(xml_node parent, int parent_depth,
                                                           const std::string& name) const {
    std::vector<std::pair<xml_node, int>> found;
    for_each_element(parent, parent_depth, [&](xml_node node, int depth) {
      if (local_name(node) == name && !is_deleted(child(node, name + "Pr"))) found.emplace_back(node, depth);
    });
    return found;
  }

  DocxContent read_blocks(xml_node parent, int parent_depth, const DocxStyles::HierarchyLevel& cell_style) {
    DocxContent content;
    PartialParagraph pending;  // A paragraph whose mark is deleted or hidden continues in the next one.
    const auto end_paragraph = [&](bool is_heading) {
      content.emplace_back(DocxParagraph{paragraph_count_, std::exchange(pending, {}).text, is_heading});
    };
    for_each_element(parent, parent_depth, [&](xml_node node, int depth) {
      const std::string_view name = local_name(node);
      if (name == "altChunk") reject_unmerged();
      if (name == "tbl") {
        if (!pending.text.empty()) end_paragraph(false);
        content.emplace_back(read_table(node, depth));
      }
      if (name != "p") return;
      const xml_node properties = child(node, "pPr");
      const std::vector<std::string> styles = styles_.style_names(properties);
      pending.style = styles_.paragraph_level(properties);
      pending.is_heading = std::ranges::any_of(styles, is_heading_style);
      add_runs(node, depth, cell_style, pending);
      if (!styles.empty() && styles.front().starts_with("toc"))
        pending.text.clear();  // A table of contents only repeats the headings.
      const xml_node mark = child(properties, "rPr");
      if (is_deleted(mark)) return;
      ++paragraph_count_;
      const bool has_hidden_text = std::exchange(pending.has_hidden_text, false);
      if (has_hidden_text) unread_.hidden.push_back(paragraph_count_);
      // A paragraph that is entirely hidden or struck out is dropped. As an empty paragraph, it would end the
      // value that contains it.
      const bool is_gone = has_hidden_text && trimmed(pending.text).empty();
      if (!is_gone && !styles_.format_of(mark, pending.style, cell_style).is_hidden)
        end_paragraph(pending.is_heading);
    });
    if (!pending.text.empty() || content.empty()) end_paragraph(false);
    return content;
  }

  [[noreturn]] void reject_unmerged() const {
    package_.reject_as_broken("it holds another file, which Word has yet to merge");
  }

  DocxTable read_table(xml_node table, int table_depth) {
    DocxTable result;
    const auto rows = undeleted_children(table, table_depth, "tr");
    for (CellPosition position{table, 0, rows.size()}; const auto& [row, depth] : rows) {
      const std::size_t before = paragraph_count_;
      DocxTable::Row cells = read_row(row, depth, position);
      if (is_on(child(child(row, "trPr"), "hidden"))) {
        for (std::size_t number = before + 1; number <= paragraph_count_; ++number)
          unread_.hidden.push_back(number);
      } else {
        result.rows.push_back(std::move(cells));
      }
      ++position.row;
    }
    return result;
  }

  DocxTable::Row read_row(xml_node row, int row_depth, CellPosition position) {
    DocxTable::Row result;
    std::size_t column = attribute(child(child(row, "trPr"), "gridBefore"), "val").as_uint();
    const auto cells = undeleted_children(row, row_depth, "tc");
    position.columns = cells.size();
    for (const auto& [cell, depth] : cells) {
      const xml_node properties = child(cell, "tcPr");
      const xml_node merge = child(properties, "vMerge");
      result.push_back({column, !merge.empty() && val_attribute(merge) != "restart",
                        read_blocks(cell, depth, styles_.cell_level(position))});
      column += attribute(child(properties, "gridSpan"), "val").as_uint(1);
      ++position.column;
    }
    return result;
  }

  void add_runs(xml_node parent, int parent_depth, const DocxStyles::HierarchyLevel& cell_style,
                PartialParagraph& paragraph) {
    for_each_element(parent, parent_depth, [&](xml_node node, int depth) {
      if (local_name(node) != "r") {
        paragraph.text += text_of(node, depth, {});
        return;
      }
      const RunFormat format = styles_.format_of(child(node, "rPr"), paragraph.style, cell_style);
      paragraph.append(text_of(node, depth, format), format);
    });
  }

  /// Returns the visible text of a run, or of one element in a run or a paragraph.
  std::string text_of(xml_node node, int depth, const RunFormat& format) {
    static const std::map<std::string_view, std::string_view> placeholders{
        {"br", "\n"},
        {"cr", "\n"},
        {"tab", "\t"},
        {"ptab", "\t"},
        {"noBreakHyphen", "-"},
        {"drawing", picture_placeholder},
        {"pict", picture_placeholder},
        {"contentPart", picture_placeholder},
        {"AlternateContent", picture_placeholder},
        {"object", "⟨object⟩"},
        {"oMath", "⟨equation⟩"},
        {"oMathPara", "⟨equation⟩"}};
    const std::string_view name = local_name(node);
    if (name == "r") {
      std::string text;
      for_each_element(node, depth, [&](xml_node part, int inner) { text += text_of(part, inner, format); });
      return text;
    }
    if (name == "subDoc") reject_unmerged();
    if (name == "fldChar") track_field_boundary(attribute(node, "fldCharType").value());
    // Word draws SYMBOL and EQ fields from their instructions, so they have no result text.
    if (const std::string_view code = name == "instrText" ? trimmed(node.text().get()) : "";
        code.starts_with("SYMBOL") || code == "EQ" || code.starts_with("EQ "))
      return std::string(unknown_symbol);
    if (open_instructions_ > 0) return {};
    if (name == "t") return decode_symbol_fonts(node.text().get(), format.ascii_font, format.other_font);
    if (name == "sym")
      return decode_inserted_symbol(attribute(node, "font").value(), attribute(node, "char").value());
    if (name == "footnoteReference" || name == "endnoteReference" || name == "commentReference")
      ++unread_.notes;
    const auto found = placeholders.find(name);
    if (found == placeholders.end()) return {};
    if (!node.find_node([](xml_node inner) { return local_name(inner) == "txbxContent"; }).empty())
      ++unread_.text_boxes;
    return std::string(found->second);
  }

  /// Tracks the boundaries of Word fields. A field is an instruction followed by its result. Only the result
  /// is visible, and both may contain other fields.
  void track_field_boundary(std::string_view boundary) {
    if (boundary == "begin") {
      is_in_instruction_.push_back(true);
      ++open_instructions_;
    } else if (!is_in_instruction_.empty()) {
      if (is_in_instruction_.back()) --open_instructions_;
      is_in_instruction_.back() = false;
      if (boundary == "end") is_in_instruction_.pop_back();
    }
  }

  DocxPackage package_;
  std::string main_part_;
  DocxStyles styles_;
  UnreadContent& unread_;
  std::size_t paragraph_count_ = 0;
  std::vector<bool> is_in_instruction_;  ///< For each open field: whether its result has not yet begun.
  std::size_t open_instructions_ = 0;
};

}  // namespace

DocxContent read_content(const std::string& path, UnreadContent& unread) {
  return DocxContentReader(path, unread).read();
}

}  // namespace assay::word
