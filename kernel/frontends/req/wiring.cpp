#include "kernel/frontends/req/wiring.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/frontends/req/instrumentation.h"

namespace assay::req {
namespace {

using VariableKind = ast::Variable::Kind;

class WiringBuilder {
 public:
  explicit WiringBuilder(InstanceScope& top) : model_(top.model()), errors_(top.workspace().errors) {
    top.for_each_instance([&](InstanceScope& scope) {
      for (const ast::Connection& connection : scope.syntax().connections)
        errors_.attempt([&] { connect(connection, scope); });
    });
    top.for_each_instance([&](InstanceScope& scope) {
      for (const VariableSymbol* var : scope.variables()) errors_.attempt([&] { finish(*var); });
    });
    // Scopes are visited outermost first, which is the order for inward messages, and not for outward ones.
    std::ranges::reverse(wiring_.forward);
  }

  Wiring wiring() && { return std::move(wiring_); }

 private:
  void connect(const ast::Connection& connection, InstanceScope& scope) {
    const VariableSymbol& to = scope.variable(connection.to);
    const bool is_outward = to.owner == &scope && to.kind() == VariableKind::OutPort;
    const bool is_inward = to.owner->parent() == &scope && to.kind() == VariableKind::InPort;
    if (!is_outward && !is_inward)
      reject(connection.to,
             "a connection ends at an in port of an instance declared here, or at an out port of this "
             "component");
    if (!connected_.insert(&to).second)
      reject(connection.to, fmt::format("'{}' already has a source", connection.to.text()));

    const VariableSymbol& from = scope.variable(connection.from);
    const bool is_inner_send = from.owner->parent() == &scope && from.kind() == VariableKind::OutPort;
    const bool is_passed_in =
        from.owner == &scope && (from.kind() == VariableKind::InPort || from.kind() == VariableKind::Input);
    if (!is_inner_send && (is_outward || !is_passed_in)) {
      reject(connection.from, is_outward ? "an out port is fed by an out port of an instance declared here"
                                         : "a connection starts at an input, an in port of this component, "
                                           "or an out port of an instance declared here");
    }
    const Span span = connection.from.through(connection.to);
    if (from.type != to.type) {
      reject(span, fmt::format("these ports have different types: '{}' is {}, and '{}' is {}",
                               connection.from.text(), from.type.to_string(), connection.to.text(),
                               to.type.to_string()));
    }

    if (Instrumentation* instrumentation = scope.workspace().instrumentation)
      instrumentation->record_connection(from, to);
    ir::If transfer{from.present ? model_.read(*from.present) : model_.expressions.boolean(true)};
    for (std::uint32_t i = 0; i < to.variables.size; ++i)
      transfer.then.push_back({ir::Assignment{to.variables[i], model_.read(from.variables[i]), span}});
    transfer.then.push_back(set(*to.present, true));
    if (is_outward) {
      wiring_.forward.push_back({std::move(transfer)});
    } else {
      transfer.otherwise.push_back(set(*to.present, false));
      wiring_.deliver.push_back({std::move(transfer)});
    }
  }

  /// Clears an out port's flag after its message has been delivered, and rejects an in port without a source.
  void finish(const VariableSymbol& var) {
    if (var.kind() == VariableKind::OutPort) wiring_.deliver.push_back(set(*var.present, false));
    if (var.kind() != VariableKind::InPort || connected_.contains(&var) || var.owner->is_isolated()) return;
    const Span& instance = var.owner->declaration()->name;
    const std::string name = fmt::format("{}.{}", instance.text(), var.syntax->name.text());
    reject(instance, fmt::format("the in port '{}' is not connected", name),
           fmt::format("add `connect ... -> {};`", name));
  }

  ir::Statement set(ir::VarId flag, bool value) {
    return {ir::Assignment{flag, model_.expressions.boolean(value)}};
  }

  ir::Model& model_;
  Diagnostics& errors_;
  std::set<const VariableSymbol*> connected_;
  Wiring wiring_;
};

}  // namespace

Wiring lower_wiring(InstanceScope& top) { return WiringBuilder(top).wiring(); }

}  // namespace assay::req
