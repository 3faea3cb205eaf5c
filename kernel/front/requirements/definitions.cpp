#include "kernel/front/requirements/definitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/requirements/chance.h"
#include "kernel/front/requirements/statements.h"
#include "kernel/front/requirements/timing.h"
#include "kernel/syntax/nesting.h"

namespace assay::requirements {
namespace {

using ir::ExprId;
using Kind = ast::Variable::Kind;

ir::Range range_of(const ast::Variable& written, const Type& type, Scope& scope) {
  if (written.range.empty()) return type.range();
  const Span span = written.range[0].span.through(written.range[1].span);
  if (!type.is_number()) reject(span, "only a number has a range");
  // The bounds of a float are rounded to float too, so that a value at a bound stays inside the range.
  const ir::Range range{evaluate(written.range[0], type.scalar(), {&scope}),
                        evaluate(written.range[1], type.scalar(), {&scope})};
  if (range.low > range.high) reject(span, fmt::format("the range [{}, {}] is empty", range.low, range.high));
  return range;
}

/// Returns the subscripts of an array's element, such as "[1][2]", given its index in row-major order.
std::string subscripts(const Type& type, std::uint32_t place) {
  std::string text;
  for (std::size_t i = type.dimensions.size(); i-- > 0; place /= type.dimensions[i])
    text.insert(0, fmt::format("[{}]", place % type.dimensions[i]));
  return text;
}

bool is_open_port(const Store& store) { return store.kind() == Kind::InPort && store.owner->is_isolated(); }

void declare(Store& store) {
  const ast::Variable& written = *store.syntax;
  Scope& scope = *store.owner;
  ir::Model& model = scope.model();
  const Type type = lower_type(written.type, scope);
  if (written.is_free && type.is_number() && written.range.empty()) {
    reject(written.name, fmt::format("'{}' may be anything in its range, but has none", written.name.text()),
           written.kind == Kind::Input ? "give it `in [low, high]`, or `~` and a distribution"
                                       : "give it `in [low, high]`");
  }
  scope.workspace().reserve_variables(type.size(), written.name);
  const bool is_input = written.kind == Kind::Input || is_open_port(store);
  ir::Variable variable = helper_variable(is_input ? ir::Role::Input : ir::Role::Declared, type.in_ir(),
                                          range_of(written, type, scope));
  variable.name = scope.prefix() + std::string(written.name.text());
  variable.is_single = type.base == Type::Base::Float;
  if (type.enumeration != nullptr) variable.enumerators = type.enumeration->enumerators;

  store.type = type;
  store.variables =
      type.is_array() ? model.add_array(variable, type.size()) : ir::Array{model.add(variable), 1};
  for (std::uint32_t i = 0; i < type.size(); ++i)
    model.variables[index(store.variables[i])].name += subscripts(type, i);
  if (written.kind == Kind::InPort || written.kind == Kind::OutPort) {
    store.present =
        model.add(helper_variable(is_input ? ir::Role::Input : ir::Role::Hidden, ir::Type::Bool, {0, 1}));
    model.variables.back().name = fmt::format("present({})", variable.name);
  }
}

/// Lowers the initial value or the distribution. If a scalar expression for an array has a draw, each element
/// gets its own draw.
Term value_for(const Store& store, const Place& place) {
  const ast::Variable& written = *store.syntax;
  Term whole{store.type, {}, written.value ? written.value->span : written.name};
  while (whole.values.size() < store.type.size()) {
    if (written.is_free) {
      whole.values.push_back(
          draw_any(store.type.scalar(), place.model()[store.variables.first].range, written.name, place));
      continue;
    }
    const Term term = lower(*written.value, place);
    if (term.type.is_array() || place.draws->empty()) return convert(place.pool(), term, store.type);
    whole.values.push_back(convert(place.pool(), term, store.type.scalar()).id());
  }
  return whole;
}

void assign_whole(const Store& store, const Term& value, const Place& place) {
  assign({store.type, store.variables, place.pool().constant(ir::Type::Int, 0)}, value, value.span, place);
}

/// Returns the statements that compute the initial value. A constant value is stored in the variable instead.
ir::Block initialise(const Store& store) try {
  ir::Block block;
  Reliance reliance;
  const std::string name = store.owner->prefix() + std::string(store.syntax->name.text());
  Place place = in_code_of(*store.owner);
  place.owner_name = name;
  place.draws = &block;
  place.reliance = &reliance;
  const Term value = value_for(store, place);
  if (reliance.on_period) reject(value.span, "an initial value has no past to speak of");
  if (!place.pool().variables_read(value.values).empty()) {
    assign_whole(store, value, place);
    return block;
  }
  for (std::uint32_t i = 0; i < store.variables.size; ++i) {
    ir::Variable& variable = place.model().variables[index(store.variables[i])];
    const ir::Value initial = value_of(value.values[i], value.span, place.pool());
    if (!variable.range.contains(initial)) {
      reject(value.span,
             fmt::format("the initial value {} is outside the range [{}, {}]", variable.spell(initial),
                         variable.spell(variable.range.low), variable.spell(variable.range.high)));
    }
    variable.initial = initial;
  }
  return block;
} catch (const InputError& error) {
  std::vector<Diagnostic> diagnostics = error.diagnostics();
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.kind = "initial-value";
    diagnostic.subjects = {store.owner->prefix() + std::string(store.syntax->name.text())};
  }
  throw InputError(diagnostics);
}

/// An in port of an isolated component may receive any message in each tick, or none.
ir::Block receive_anything(const Store& port) {
  ir::Block block;
  Place place = in_code_of(*port.owner);
  place.draws = &block;
  const ExprId arrives = draw_event(place.pool().real(0.5), place, true);
  block.push_back({ir::Assignment{*port.present, arrives}});
  ir::If arrival{place.model().read(*port.present)};
  place.draws = &arrival.then;
  const Span& name = port.syntax->name;
  const Type type = port.type.scalar();
  const ir::Range range = place.model()[port.variables.first].range;
  for (std::uint32_t i = 0; i < port.variables.size; ++i) {
    const bool is_unbounded = type.is_number() && port.syntax->range.empty();
    const ExprId value =
        is_unbounded ? draw_unbounded(type, name, place) : draw_any(type, range, name, place);
    arrival.then.push_back({ir::Assignment{port.variables[i], value, name}});
  }
  block.push_back({std::move(arrival)});
  return block;
}

ir::Block sense(const Store& store) {
  ir::Model& model = store.owner->model();
  const Schedule schedule = lower_schedule(store.syntax->schedule, *store.owner);
  ir::Block block;
  Place place = in_code_of(*store.owner);
  place.draws = &block;
  place.period = schedule.period;
  assign_whole(store, value_for(store, place), place);
  if (schedule.period == 1) return block;
  const ir::VarId phase = add_counter(model, schedule.period - 1);
  return {{ir::If{has_value(model, phase, schedule.offset), block}},
          {ir::Assignment{phase, count_round(model, phase, schedule.period)}}};
}

/// Sorts the blocks that define variables topologically, so that each block follows those whose results it
/// reads. It rejects cycles, except that an input may read its own previous value.
class DependencyOrder {
 public:
  DependencyOrder(Scope& top, Kind kind, ir::Block (*define)(const Store&))
      : model_(top.model()), may_read_itself_(kind == Kind::Input) {
    Diagnostics& errors = top.workspace().errors;
    top.for_each_instance([&](Scope& scope) {
      for (const Store* store : scope.stores()) {
        if (store->kind() != kind || !(store->syntax->value || store->syntax->is_free)) continue;
        errors.attempt(
            [&] { definitions_.emplace(store->variables.first, Definition{store, define(*store)}); });
      }
    });
    for (auto& entry : definitions_) errors.attempt([&] { place(entry.second); });
  }

  ir::Block block() && { return std::move(ordered_); }

 private:
  struct Definition {
    const Store* store;
    ir::Block block;
    bool is_begun = false, is_placed = false;
  };

  Definition* definition_of(ir::VarId id) {
    auto entry = definitions_.upper_bound(id);
    if (entry == definitions_.begin()) return nullptr;
    const ir::Array& variables = (--entry)->second.store->variables;
    return id < variables[variables.size] ? &entry->second : nullptr;
  }

  void place(Definition& definition) {
    if (definition.is_placed) return;
    const Span& name = definition.store->syntax->name;
    if (definition.is_begun) {
      definition.is_placed = true;
      reject(name, fmt::format("'{}' is defined in terms of itself", name.text()));
    }
    definition.is_begun = true;
    const syntax::Nesting nesting(depth_, name);
    std::vector<ExprId> expressions;
    for_each_statement(definition.block, [&](const ir::Statement& s) {
      std::ranges::copy(expressions_of(s), std::back_inserter(expressions));
    });
    for (const ir::VarId id : model_.expressions.variables_read(expressions)) {
      Definition* needed = definition_of(id);
      if (needed != nullptr && (needed != &definition || !may_read_itself_)) place(*needed);
    }
    std::ranges::move(definition.block, std::back_inserter(ordered_));
    definition.is_placed = true;
  }

  const ir::Model& model_;
  bool may_read_itself_;
  std::map<ir::VarId, Definition> definitions_;
  ir::Block ordered_;
  int depth_ = 0;
};

}  // namespace

void declare_stores(Scope& scope) {
  std::erase_if(scope.stores(),
                [&](Store* store) { return !scope.workspace().errors.attempt([&] { declare(*store); }); });
}

ir::Block lower_initial_values(Scope& top) { return DependencyOrder(top, Kind::Var, initialise).block(); }

ir::Block lower_inputs(Scope& top) {
  ir::Block block;
  for (const Store* store : top.stores()) {
    if (is_open_port(*store))
      top.workspace().errors.attempt([&] { block = std::move(block) + receive_anything(*store); });
  }
  return std::move(block) + DependencyOrder(top, Kind::Input, sense).block();
}

}  // namespace assay::requirements
