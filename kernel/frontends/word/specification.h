#pragma once

#include "kernel/frontends/word/outline.h"

/// The syntax tree of a model in Word documents. Its code is parsed, but not yet typed. The parts mirror
/// those of a .req model: *modes* are the states of a state machine, each with periodic *tasks* and
/// transitions, and *modules* are procedures. docs/reference/word.md describes how they are written.
namespace assay::word {

/// The comments and review marks that are written above a declaration.
struct SectionAnnotations {
  CodeBlock comments;  ///< Descriptions and waivers.
  std::vector<ReviewMark> marks;
};

struct WordTransition {
  SectionAnnotations annotations;
  std::optional<Expression> priority, weight, condition;
  CodeBlock action;
  std::optional<Span> target_name;
  Span action_span;
  std::optional<std::size_t> target;  ///< The index of the target mode, once it is inferred.
};

struct WordTask {
  Span span;
  bool has_period_field =
      false;  ///< It has a Period field. If `period` is then empty, the task runs in every tick.
  std::optional<Expression> period, offset;
  CodeBlock body;
};

/// What modes and modules have in common.
struct WordSection {
  std::string name;  ///< A valid .req identifier.
  Span title;        ///< The name as the document has it.
  SectionAnnotations annotations;
};

struct WordMode : WordSection {
  std::optional<Expression> guard;
  CodeBlock entry, exit;
  std::vector<WordTask> tasks;
  std::vector<WordTransition> transitions;
};

struct WordModule : WordSection {
  std::optional<Span> id;
  std::optional<Expression> precondition;
  std::vector<Span> inputs, outputs;
  CodeBlock body;
};

struct WordProperty {
  bool is_sentence;  ///< It is a requirement in structured English, and not a temporal formula.
  NormalizedCode code;
};

struct WordSpecification {
  SectionAnnotations annotations;
  std::optional<Expression> tick;
  DataDictionary dictionary;
  std::vector<WordMode> modes;
  std::vector<Span> initial_names;  ///< The modes that the documents declare to be initial.
  std::size_t initial = 0;          ///< The index of the initial mode, once it is inferred.
  std::vector<WordModule> modules;
  std::vector<WordProperty> properties;
};

/// Parses the fields of all documents of one model. It records errors and continues.
WordSpecification read_specification(std::vector<DocumentOutline> outlines, TranslationErrors& errors);

}  // namespace assay::word
