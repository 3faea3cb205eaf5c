#pragma once

#include "kernel/front/word/outline.h"

/// The syntax tree of a model in Word documents. Its code is parsed, but not yet typed.
namespace assay::word {

/// The comments and review marks that are written above a declaration.
struct Remarks {
  Block comments;  ///< Descriptions and waivers.
  std::vector<Mark> marks;
};

struct Transition {
  Remarks remarks;
  std::optional<Expression> priority, weight, condition;
  Block action;
  std::optional<Span> target_name;
  Span action_span;
  std::optional<std::size_t> target;  ///< The index of the target mode, once it is inferred.
};

struct Task {
  Span span;
  bool is_timed = false;  ///< It has a Period field. If `period` is then empty, the task runs in every tick.
  std::optional<Expression> period, offset;
  Block body;
};

/// What modes and modules have in common.
struct Section {
  std::string name;  ///< A valid .req identifier.
  Span title;        ///< The name as the document has it.
  Remarks remarks;
};

struct Mode : Section {
  std::optional<Expression> guard;
  Block entry, exit;
  std::vector<Task> tasks;
  std::vector<Transition> transitions;
};

struct Module : Section {
  std::optional<Span> id;
  std::optional<Expression> precondition;
  std::vector<Span> inputs, outputs;
  Block body;
};

struct Property {
  bool is_sentence;
  Code code;
};

struct Specification {
  Remarks remarks;
  std::optional<Expression> tick;
  Dictionary dictionary;
  std::vector<Mode> modes;
  std::vector<Span> initial_names;  ///< The modes that the documents declare to be initial.
  std::size_t initial = 0;
  std::vector<Module> modules;
  std::vector<Property> properties;
};

Specification read_specification(std::vector<Outline> outlines, Troubles& troubles);

}  // namespace assay::word
