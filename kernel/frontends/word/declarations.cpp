#include "kernel/frontends/word/declarations.h"

#include <fmt/format.h>

#include <cmath>

#include "kernel/frontends/word/initial_values.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

/// Writes one row of the data dictionary as a declaration, such as `var level : int in [0, 100] = 60;`.
/// Wherever it corrects the row, it adds a *review mark*, a comment that asks the user to check.
class EntryWriter {
 public:
  EntryWriter(const DictionaryEntry& entry, const KnownValues& known, TermTranslator& terms, ReqListing& out)
      : entry_(entry),
        name_(entry.name.text()),
        known_(known),
        bounds_(bounds_of(entry, known)),
        terms_(terms),
        out_(out) {}

  void write(TranslationErrors& errors) {
    // Dictionaries for C often declare TRUE and FALSE. .req has these built in, so their rows are dropped.
    if (lower_case(name_) == "true" || lower_case(name_) == "false") {
      if (entry_.initial && known_.contains(name_) &&
          known_.at(name_).number != (lower_case(name_) == "true" ? 1 : 0))
        mark(ReviewMark::initial_value, fmt::format("'{}' keeps its usual value", name_));
      return;
    }
    const bool is_constant = entry_.kind == DictionaryEntry::Kind::Constant;
    std::string text =
        fmt::format("{} {} : {}{}", keyword(), name_, name_of(entry_.type.base), entry_.dimensions);
    errors.attempt([&] {
      const std::string rest = is_constant ? value() : range() + value();
      for (const ReviewMark& guess : terms_.take_guesses()) out_.mark(guess);
      text += rest;
    });
    out_.line(text + ';' + (entry_.description.empty() ? "" : "  // " + escape_comment(entry_.description)),
              entry_.name);
  }

 private:
  std::string_view keyword() const {
    if (entry_.kind == DictionaryEntry::Kind::Constant) return "const";
    return entry_.kind == DictionaryEntry::Kind::Input ? "input" : "var";
  }

  void mark(std::string_view kind, std::string message) {
    out_.mark({kind, std::string(name_), std::move(message), entry_.name});
  }

  std::string translate_to_entry_type(const Expression& value) {
    return terms_.convert(terms_.translate(value), entry_.type.base).text;
  }

  /// Only values without names are folded to literals. A name is kept, so that the option `const` can still
  /// change it.
  static bool is_literal_expression(const Expression& value) { return evaluate(value, {}).has_value(); }

  std::string range() {
    const DictionaryType& type = entry_.type;
    if (type.base == ScalarType::Bool ||
        (!entry_.min && !entry_.max && type == DictionaryType::with_full_range(type.base)))
      return "";
    const auto end = [&](const std::optional<Expression>& written, double bound) {
      return written && !is_literal_expression(*written) ? translate_to_entry_type(*written)
                                                         : format_literal(bound, type.base);
    };
    return fmt::format(" in [{}, {}]", end(entry_.min, bounds_.low), end(entry_.max, bounds_.high));
  }

  std::string value() {
    if (entry_.kind != DictionaryEntry::Kind::Input) {
      if (entry_.distribution)
        reject(entry_.distribution->span, "only an input has a distribution", "make its kind 'input'");
      return entry_.initial ? " = " + fit_initial_value(*entry_.initial) : "";
    }
    const std::optional<FoldedValue> written =
        entry_.initial ? evaluate(*entry_.initial, known_) : std::nullopt;
    const bool is_default = written && known_.contains(name_) && written->number == known_.at(name_).number;
    if (entry_.initial && !is_default)
      mark(ReviewMark::initial_value, "an input is drawn in every tick, and takes no initial value");
    return entry_.distribution ? " ~ " + translate_to_entry_type(*entry_.distribution) : "";
  }

  /// Returns the initial value as .req text. It is converted to the entry's type as in C, and for a variable
  /// also clamped to the range.
  std::string fit_initial_value(const Expression& initial) {
    if (initial.kind == Expression::Kind::List) {
      std::string elements;
      for (const Expression& element : initial.operands)
        elements += (elements.empty() ? "" : ", ") + fit_initial_value(element);
      return '[' + elements + ']';
    }
    if (initial.span.text() == "any") return "any";
    const std::optional<FoldedValue> written = evaluate(initial, known_);
    if (!written) return translate_to_entry_type(initial);

    const ScalarType type = entry_.type.base;
    const double converted = entry_.type.convert(written->number);
    const double clamped = bounds_.clamp(converted);
    const double final_value = entry_.kind == DictionaryEntry::Kind::Constant ? converted : clamped;
    if (converted != written->number) {
      mark(ReviewMark::initial_value,
           fmt::format("the initial value {} of '{}' does not fit its type, and becomes {}", written->number,
                       name_, format_literal(final_value, type)));
    } else if (clamped != converted) {
      mark(ReviewMark::initial_value,
           fmt::format("the initial value {} of '{}' is outside [{}, {}]{}", converted, name_, bounds_.low,
                       bounds_.high,
                       final_value == converted ? "" : ", and becomes " + format_literal(final_value, type)));
    }
    return final_value == written->number && !is_literal_expression(initial)
               ? translate_to_entry_type(initial)
               : format_literal(final_value, type);
  }

  const DictionaryEntry& entry_;
  std::string_view name_;
  const KnownValues& known_;
  EntryBounds bounds_;
  TermTranslator& terms_;
  ReqListing& out_;
};

}  // namespace

ReqListing write_declarations(const WordSpecification& specification, TermTranslator& terms,
                              TranslationErrors& errors) {
  ReqListing out;
  out.annotations(specification.annotations);
  out.empty_line();
  if (specification.tick) {
    errors.attempt([&] {
      out.line(fmt::format("tick {};", terms.translate(*specification.tick).text), specification.tick->span);
    });
    out.empty_line();
  }
  for (const ReviewMark& mark : specification.dictionary.marks) out.mark(mark);
  const KnownValues known = initial_values(specification.dictionary);
  for (const DictionaryEntry& entry : specification.dictionary.entries)
    EntryWriter(entry, known, terms, out).write(errors);
  return out;
}

ReqListing write_implicit_declarations(const DataDictionary& dictionary, const TermTranslator& terms) {
  constexpr std::size_t max_hints = 100;  // Each hint compares one name with all declared names.
  const std::vector<std::string> declared(dictionary.names.begin(), dictionary.names.end());
  ReqListing out;
  for (const Span& name : terms.undeclared()) {
    const std::string near = terms.undeclared().size() > max_hints ? "" : did_you_mean(name.text(), declared);
    out.mark({ReviewMark::undeclared, std::string(name.text()),
              fmt::format("'{}' is not in the data dictionary, and is taken as a double that starts at 0{}",
                          name.text(), near.empty() ? "" : "; " + near),
              name});
    out.line(fmt::format("var {} : double;", name.text()), name);
  }
  if (!terms.functions().empty()) out.empty_line();
  for (const auto& [name, function] : terms.functions()) out.line(function.declaration, function.origin);
  return out;
}

}  // namespace assay::word
