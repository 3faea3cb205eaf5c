// The driver is fixed C text, which is in the two strings below, around a generated table `variables`. Each
// row of that table describes one variable of the model:
//
// - `type` is b (bool), i (int), f (float) or d (double).
// - `is_told` says whether each reply reports the variable.
// - `in_state` and `in_inputs` are its byte offsets in the struct of the state and in that of the inputs.
// - `flag` is, for an in port, the offset of the input that says whether a message has arrived.

#include "kernel/requirements/codegen/driver.h"

#include <fmt/format.h>

namespace assay::codegen {
namespace {

constexpr std::string_view declarations = R"(#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  char type;    /* b, i, f or d */
  bool is_told; /* In each reply. */
  size_t in_state;
  long in_inputs, flag; /* -1 if it is no input, and no port. */
  const char *const *enumerators;
} Variable;
)";

constexpr std::string_view program = R"(
static State state;
static Inputs inputs;
static char word[4096];

/* Of this line. */
static bool read_word(void) {
  size_t size = 0;
  int c = getchar();
  while (c == ' ' || c == '\t' || c == '\r') c = getchar();
  for (; c != EOF && c > ' '; c = getchar()) {
    if (size + 1 < sizeof word) word[size++] = (char)c;
  }
  if (size > 0 && c == '\n') ungetc(c, stdin);
  word[size] = 0;
  return size > 0;
}

static void write_value(const Variable *v, char *place, const char *text) {
  double value = strcmp(text, "true") == 0 ? 1 : strtod(text, NULL);
  for (int i = 0; v->enumerators && v->enumerators[i]; ++i) {
    if (strcmp(text, v->enumerators[i]) == 0) value = i;
  }
  if (v->type == 'b') *(bool *)place = value != 0;
  if (v->type == 'i') *(int32_t *)(void *)place = (int32_t)value;
  if (v->type == 'f') *(double *)(void *)place = (float)value;
  if (v->type == 'd') *(double *)(void *)place = value;
}

/* Takes the word as name=value, if it is that. */
static bool set(bool is_input) {
  char *text = strchr(word, '=');
  if (!text) return false;
  *text++ = 0;
  for (const Variable *v = variables; v->name; ++v) {
    if (strcmp(word, v->name) != 0) continue;
    if (!is_input) write_value(v, (char *)&state + v->in_state, text);
    if (is_input && v->in_inputs >= 0) write_value(v, (char *)&inputs + v->in_inputs, text);
    if (is_input && v->flag >= 0) *(bool *)((char *)&inputs + v->flag) = true;
  }
  return true;
}

static void reply(const char *fault) {
  if (fault) printf("fault %s", fault);
  for (const Variable *v = variables; v->name && !fault; ++v) {
    const void *place = (const char *)&state + v->in_state;
    if (!v->is_told) continue;
    if (v->enumerators) {
      printf("%s=%s ", v->name, v->enumerators[*(const int32_t *)place]);
    } else if (v->type == 'b') {
      printf("%s=%s ", v->name, *(const bool *)place ? "true" : "false");
    } else {
      printf("%s=%.17g ", v->name, v->type == 'i' ? *(const int32_t *)place : *(const double *)place);
    }
  }
  printf("\n");
  fflush(stdout);
}

int main(void) {
  static char unit[2 * sizeof word];
  while (read_word() || !feof(stdin)) {
    if (strcmp(word, "reset") == 0) {
      while (read_word()) {
      }
      reply(reset(&state));
    } else if (strcmp(word, "step") == 0) {
      for (const Variable *v = variables; v->name; ++v) {
        if (v->flag >= 0) *(bool *)((char *)&inputs + v->flag) = false;
      }
      while (read_word()) set(true);
      reply(step(&state, &inputs));
    } else if (word[0]) {
      strcpy(unit, word);
      clear(&state);
      for (bool is_first = true; read_word(); is_first = false) {
        if (!set(false) && is_first) strcat(strcat(unit, " "), word);
      }
      reply(run(&state, unit));
    }
  }
  return 0;
}
)";

char type_code(const ir::Variable& variable) {
  if (variable.type == ir::Type::Real) return variable.is_single_precision ? 'f' : 'd';
  return variable.type == ir::Type::Bool ? 'b' : 'i';
}

}  // namespace

std::string write_driver(const InstrumentedModel& instrumented, const StructLayout& layout,
                         const std::string& name) {
  const ir::Model& model = instrumented.model;
  std::map<ir::VarId, ir::VarId> presence_flags;
  std::set<ir::VarId> out_port_flags;
  for (const InstrumentedModel::Datum& datum : instrumented.data) {
    if (datum.kind == InstrumentedModel::Datum::Kind::OutPort) out_port_flags.insert(*datum.present);
    for (std::uint32_t i = 0;
         datum.present && model[*datum.present].role == ir::Role::Input && i < datum.variables.size; ++i)
      presence_flags[datum.variables[i]] = *datum.present;
  }
  const auto in_inputs = [&](ir::VarId id) {
    return fmt::format("(long)offsetof(Inputs, {})", layout.member(id));
  };
  std::string lists;
  std::string rows;
  for (std::uint32_t i = 0; i < model.variables.size(); ++i) {
    const ir::VarId id{i};
    const ir::Variable& variable = model[id];
    if (variable.role == ir::Role::Scratch) continue;
    if (variable.enumerators) {
      lists += fmt::format("static const char *const names{}[] = {{", i);
      for (const std::string& enumerator : *variable.enumerators) lists += string_literal(enumerator) + ", ";
      lists += "NULL};\n";
    }
    rows +=
        fmt::format("    {{{}, '{}', {}, offsetof(State, {}), {}, {}, {}}},\n", string_literal(variable.name),
                    type_code(variable), variable.role == ir::Role::Declared || out_port_flags.contains(id),
                    layout.member(id), variable.role == ir::Role::Input ? in_inputs(id) : "-1",
                    presence_flags.contains(id) ? in_inputs(presence_flags[id]) : "-1",
                    variable.enumerators ? fmt::format("names{}", i) : "NULL");
  }
  return fmt::format(
      "#include \"{0}.h\"\n\n{1}\ntypedef {0}_state State;\ntypedef {0}_inputs Inputs;\n"
      "static const char *(*const reset)(State *) = {0}_reset;\nstatic const char *(*const step)(State *, "
      "const Inputs *) = {0}_step;\n"
      "static void (*const clear)(State *) = {0}_clear;\nstatic const char *(*const run)(State *, const char "
      "*) = {0}_run;\n\n"
      "{2}static const Variable variables[] = {{\n{3}    {{NULL, 0, false, 0, -1, -1, NULL}}}};\n{4}",
      name, declarations, lists, rows, program);
}

}  // namespace assay::codegen
