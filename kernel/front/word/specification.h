#pragma once

#include "kernel/front/word/outline.h"

/// What the documents of a model say, with their code parsed but not yet typed.
namespace assay::word {

/// What stands above a declaration.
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
  std::optional<std::size_t> target;  ///< Among the modes, once it is inferred.
};

struct Task {
  Span span;
  bool is_timed = false;  ///< If so, no period means every tick.
  std::optional<Expression> period, offset;
  Block body;
};

/// A mode or a module.
struct Section {
  std::string name;  ///< Fit for .req.
  Span title;        ///< As it was written.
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
  std::vector<Span> initial_names;  ///< Of the modes that are said to be initial.
  std::size_t initial = 0;
  std::vector<Module> modules;
  std::vector<Property> properties;
};

Specification read_specification(std::vector<Outline> outlines, Troubles& troubles);

}  // namespace assay::word
