#include "kernel/verify/argument/argument_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "kernel/support/spelling.h"
#include "kernel/support/syntax/toml_file.h"
#include "kernel/support/text.h"

namespace assay::argument {
namespace {

using syntax::TomlField;

constexpr std::array<std::string_view, 9> rule_names{"check",     "smc",   "fact",  "split",    "comp",
                                                     "induction", "trace", "scope", "formalize"};
constexpr std::size_t max_height = 200;  // The longest chain of premises below a claim.
constexpr std::size_t max_cases = 1000;

std::size_t keyword_index(const TomlField& field, const std::vector<std::string>& words) {
  std::string word = lower_case(field.as_string());
  if (word == "formalise") word = "formalize";
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  reject(field.value_span, fmt::format("{} is one of {}", field.key, fmt::join(words, ", ")),
         did_you_mean(word, words));
}

/// A claim whose premises have not yet been resolved.
struct ClaimDraft {
  Claim claim;
  std::vector<Span> premises;
  std::map<std::string, Span> keys;  // The keys that the claim's table has, and where each is written.
};

class ArgumentReader {
 public:
  explicit ArgumentReader(const Source& source)
      : file_(source), folder_(std::filesystem::path(source.name).parent_path()) {}

  ArgumentFile read(const std::vector<std::string>& given_constants) {
    ClaimDraft defaults;
    std::optional<Span> root;
    const toml::table* claims = nullptr;
    file_.for_each_field(file_.root(), errors_, [&](const TomlField& field) {
      if (field.key == "root") {
        root = file_.string_content_span(field);
      } else if (field.key == "claim") {
        claims = field.value.as_table();
        if (claims == nullptr)
          reject(field.key_span, "each claim begins with [claim.NAME], in single brackets");
      } else if (field.key == "model" || field.key == "const" || field.key == "properties") {
        set(defaults, field);
      } else {
        reject_unknown_key(field, {"root", "claim", "model", "const", "properties"});
      }
    });
    if (!given_constants.empty()) defaults.claim.constants = given_constants;
    if (claims != nullptr && claims->size() > max_claims)
      reject(start_of_file(), fmt::format("this has more than the limit of {} claims", max_claims));
    for (const TomlField& field : claims != nullptr ? file_.fields_of(*claims) : std::vector<TomlField>{})
      errors_.attempt([&] { read_claim(field, defaults.claim); });
    errors_.throw_if_any();
    if (drafts_.empty()) reject(start_of_file(), "there is no claim", "each begins with [claim.NAME]");
    if (!root && drafts_.size() > 1)
      reject(start_of_file(), "the root is not named", R"(begin with root = "NAME")");
    return sort_topologically(root ? find(*root) : drafts_.begin()->second);
  }

 private:
  Span start_of_file() const { return {file_.text().source, file_.text().begin, file_.text().begin}; }

  std::vector<Span> spans_of(const TomlField& field) const {
    std::vector<Span> spans;
    for (const TomlField& item : file_.items_of(field)) spans.push_back(file_.string_content_span(item));
    return spans;
  }

  std::vector<ModellingRequirement> requirements_of(const TomlField& field) const {
    if (!field.value.is_table())
      reject(field.value_span, "requirements needs a table",
             R"(such as { "The bus may lose frames" = ["loss"] })");
    std::vector<ModellingRequirement> requirements;
    for (const TomlField& entry : file_.fields_of(*field.value.as_table()))
      requirements.push_back({entry.name, file_.strings_of(entry)});
    return requirements;
  }

  static std::uint32_t horizon_of(const TomlField& field) {
    const double steps = field.value.is_number() ? field.value.value_or(-1.0) : -1;
    if (steps < 0 || steps > 2e9 || steps != std::floor(steps))
      reject(field.value_span, "horizon needs a whole number of steps, from 0 to 2e9");
    return static_cast<std::uint32_t>(steps);
  }

  std::string path_of(const TomlField& field) const {
    return (folder_ / field.as_string()).lexically_normal().string();
  }

  void set_model(Claim& claim, const TomlField& field) const {
    const std::vector<TomlField> files = file_.items_of(field);
    if (files.empty()) reject(field.value_span, "model needs a file");
    claim.model = path_of(files.front());
    claim.extra_model_files.clear();
    for (const TomlField& part : std::span(files).subspan(1))
      claim.extra_model_files.push_back(path_of(part));
  }

  void set(ClaimDraft& draft, const TomlField& field) const {
    Claim& claim = draft.claim;

    const std::map<std::string, std::function<void()>> setters{
        {"by",
         [&] {
           claim.rule = static_cast<ProofRule>(keyword_index(field, {rule_names.begin(), rule_names.end()}));
         }},
        {"justification", [&] { claim.justification = field.as_string(); }},
        {"system", [&] { claim.system = field.as_string(); }},
        {"model", [&] { set_model(claim, field); }},
        {"properties", [&] { claim.properties = path_of(field); }},
        {"const", [&] { std::ranges::move(file_.constants_of(field), std::back_inserter(claim.constants)); }},
        {"assume", [&] { claim.assumptions = spans_of(field); }},
        {"restrict", [&] { claim.restrictions = spans_of(field); }},
        {"assert", [&] { claim.assertions = spans_of(field); }},
        {"cover", [&] { claim.covers = spans_of(field); }},
        {"premises", [&] { draft.premises = spans_of(field); }},
        {"cases", [&] { claim.cases = spans_of(field); }},
        {"over", [&] { claim.over = spans_of(field); }},
        {"each", [&] { claim.each = static_cast<ProofRule>(keyword_index(field, {"check", "smc"})); }},
        {"invariant", [&] { claim.invariant = file_.string_content_span(field); }},
        {"round", [&] { claim.round = file_.string_content_span(field); }},
        {"observe", [&] { claim.observed = spans_of(field); }},
        {"requirements", [&] { claim.requirements = requirements_of(field); }},
        {"horizon", [&] { claim.horizon = horizon_of(field); }},
        {"engine",
         [&] {
           claim.engine = static_cast<verify::EngineKind>(
               keyword_index(field, {"auto", "explicit", "bmc", "induction"}));
         }},
    };
    const auto setter = setters.find(field.key);
    if (setter == setters.end()) reject_unknown_key(field, keys_of(setters));
    setter->second();
    if (field.key == "model") claim.model_span = field.value_span;
    if (field.key == "const") claim.constants_span = field.value_span;
    if (!field.value.is_array() || !field.value.as_array()->empty())
      draft.keys.emplace(field.key, field.key_span);
  }

  void read_claim(const TomlField& field, const Claim& defaults) {
    if (!field.value.is_table())
      reject(field.key_span, "each claim begins with [claim.NAME], in single brackets");
    ClaimDraft& draft = drafts_[field.name] = {defaults};
    draft.claim.name = field.name;
    draft.claim.span = field.key_span;
    Diagnostics errors;
    file_.for_each_field(*field.value.as_table(), errors, [&](const TomlField& entry) { set(draft, entry); });
    errors.throw_if_any();
    if (draft.keys.contains("system") && !draft.keys.contains("model")) draft.claim.model.clear();
    check_keys(draft);
    check_premises(draft);
  }

  static void check_keys(const ClaimDraft& draft) {
    const auto& [claim, premises, keys] = draft;
    if (!keys.contains("by"))
      reject(claim.span, "this claim does not say by which rule it holds", R"(add by = "check", or another)");
    static const std::map<std::string, ProofRule> owners{
        {"cases", ProofRule::Split},           {"over", ProofRule::Split},      {"each", ProofRule::Split},
        {"invariant", ProofRule::Induction},   {"round", ProofRule::Induction}, {"observe", ProofRule::Trace},
        {"requirements", ProofRule::Formalize}};
    for (const auto& [key, rule] : owners) {
      if (keys.contains(key) && claim.rule != rule)
        reject(keys.at(key), fmt::format("{} is for the rule {}", key, name_of(rule)));
    }
    const bool needs_model = claim.rule == ProofRule::Check || claim.rule == ProofRule::Smc ||
                             claim.invariant || claim.observed || !claim.cases.empty() || !claim.over.empty();
    if (claim.model.empty() && (needs_model || (claim.system.empty() && claim.rule != ProofRule::Fact)))
      reject(claim.span, "this claim has no model",
             needs_model ? R"(add model = "FILE")" : R"(add model = "FILE" or system = "words")");
    if (needs_model && claim.assertions.empty() && claim.covers.empty())
      reject(claim.span, "this claim says nothing", R"(add assert = ["FORMULA"])");
    if (claim.rule == ProofRule::Induction && !claim.model.empty() && !claim.invariant)
      reject(claim.span, "an induction needs an invariant", R"(add invariant = "CONDITION")");
    if (claim.cases.size() > max_cases)
      reject(keys.at("cases"), fmt::format("these are more than the limit of {} cases", max_cases),
             "use over");
  }

  static void check_premises(const ClaimDraft& draft) {
    const Claim& claim = draft.claim;
    const std::size_t count = draft.premises.size();
    const auto require = [&](bool is_met, std::string_view needed) {
      if (!is_met)
        reject(count > 0 ? draft.keys.at("premises") : claim.span,
               fmt::format("the rule {} takes {}", name_of(claim.rule), needed));
    };
    switch (claim.rule) {
      case ProofRule::Check:
      case ProofRule::Smc:
      case ProofRule::Fact: require(count == 0, "no premises"); break;
      case ProofRule::Split:
        require(draft.keys.count("premises") + draft.keys.count("cases") + draft.keys.count("over") == 1,
                "one of premises, cases and over");
        break;
      case ProofRule::Comp: require(count >= 2, "two or more premises"); break;
      case ProofRule::Induction:
        require(claim.model.empty() || count <= (claim.round ? 1 : 0), "no premises or, with a round, one");
        break;
      case ProofRule::Trace:
      case ProofRule::Scope:
      case ProofRule::Formalize: require(count == 1, "one premise"); break;
    }
  }

  ClaimDraft& find(const Span& name) {
    const auto found = drafts_.find(std::string(name.text()));
    if (found == drafts_.end())
      reject(name, fmt::format("there is no claim '{}'", name.text()),
             did_you_mean(name.text(), keys_of(drafts_)));
    return found->second;
  }

  ArgumentFile sort_topologically(ClaimDraft& root) {
    errors_.attempt([&] { visit(root); });
    const auto used = static_cast<std::ptrdiff_t>(sorted_.size());
    for (auto& entry : drafts_) {
      path_.clear();
      errors_.attempt([&] { visit(entry.second); });
    }
    errors_.throw_if_any();
    return {{sorted_.begin(), sorted_.begin() + used}, {sorted_.begin() + used, sorted_.end()}};
  }

  /// Adds the claim to `sorted_` after its premises, by depth-first search. Returns its index there.
  std::size_t visit(ClaimDraft& draft) {
    Claim& claim = draft.claim;
    const auto [entry, is_new] = indices_.try_emplace(claim.name);
    if (!is_new) return entry->second;
    if (path_.size() == max_height)
      reject(claim.span, fmt::format("the argument is deeper than the limit of {} rules", max_height));
    path_.push_back(claim.name);
    for (const Span& name : draft.premises) {
      if (const auto first = std::ranges::find(path_, name.text()); first != path_.end())
        reject(name, fmt::format("claims rest on each other in a cycle: {} -> {}",
                                 fmt::join(first, path_.end(), " -> "), name.text()));
      claim.premises.push_back(visit(find(name)));
    }
    path_.pop_back();
    sorted_.push_back(claim);
    return entry->second = sorted_.size() - 1;
  }

  syntax::TomlFile file_;
  std::filesystem::path folder_;
  Diagnostics errors_;
  std::map<std::string, ClaimDraft> drafts_;
  std::map<std::string, std::size_t> indices_;
  std::vector<std::string> path_;
  std::vector<Claim> sorted_;
};

}  // namespace

std::string_view name_of(ProofRule rule) { return rule_names.at(static_cast<std::size_t>(rule)); }

ArgumentFile read_file(const Source& source, const std::vector<std::string>& constants) {
  return ArgumentReader(source).read(constants);
}

}  // namespace assay::argument
