#include "kernel/jobs/verify_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "kernel/languages/languages.h"
#include "kernel/verify/verifier.h"

namespace assay::jobs {

using logic::Quantifier;
using verify::Outcome;

VerifyJob::Subject::Subject(const VerifyRequest& request)
    : engine(request.engine),
      arithmetic(request.arithmetic),
      assumptions(request.assumptions.size()),
      document(read(request)),
      grid(document->axes(), chosen.size(), max_verified) {}

std::unique_ptr<front::Document> VerifyJob::Subject::read(const VerifyRequest& request) {
  front::Input input = request.input;
  input.purpose = front::Purpose::Verification;
  for (const std::string& text : request.assumptions) input.clauses.push_back(whole({"--assume", text}));
  std::unique_ptr<front::Document> all = languages::read_document(input);
  const std::vector<front::Property>& properties = all->properties();
  for (std::size_t i = 0; i < properties.size(); ++i) {
    const front::Property& property = properties[i];
    if (i + assumptions >= properties.size()) {
      if (property.quantifier != Quantifier::Every) reject(property.span, "an assumption is a plain formula");
    } else if (property.quantifier != Quantifier::Chance) {
      chosen.push_back(i);
    } else if (input.names.empty() && input.properties.empty()) {
      skipped.push_back(property.label());
    } else {
      reject(property.span, "assay verify does not compute probabilities or expectations",
             "give the formula alone, or use assay check");
    }
  }
  if (!chosen.empty()) return all;
  input.properties = {languages::never_stuck(input)};
  chosen = {0};
  return languages::read_document(input);
}

verify::Conjecture VerifyJob::Subject::conjecture(std::size_t question) const {
  const std::vector<front::Property>& properties = document->properties();
  const std::vector<ir::Value> constants = grid[question / chosen.size()];
  std::vector<front::Question> asked{{chosen[question % chosen.size()], constants}};
  for (std::size_t i = properties.size() - assumptions; i < properties.size(); ++i)
    asked.push_back({i, constants});
  front::Reading reading = document->lower(constants, asked);
  std::vector<logic::Clause> clauses;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    if (const auto* error = std::get_if<InputError>(&reading.queries[i])) throw InputError(*error);
    const front::Property& written = properties[asked[i].property];
    clauses.push_back(
        logic::Clause::of(std::get<logic::Query>(reading.queries[i]), written.text, written.span));
  }
  logic::Clause hypothesis = all_of(reading.model.expressions, std::span(clauses).subspan(1));
  const bool is_existential = property(question).quantifier == Quantifier::Some;
  return {.model = std::make_shared<ir::Model>(std::move(reading.model)),
          .hypothesis = std::move(hypothesis),
          .property = clauses.front(),
          .is_existential = is_existential,
          .engine = engine,
          .arithmetic = arithmetic,
          .trigger = is_existential ? std::nullopt : std::get<logic::Query>(reading.queries.front()).trigger};
}

VerifyJob::VerifyJob(VerifyRequest request)
    : request_(std::move(request)), subject_(std::make_shared<Subject>(request_)) {
  const std::string files = languages::digest_of_files(request_.input);
  for (std::size_t question = 0; question < grid().size() * subject_->chosen.size(); ++question) {
    const std::string constants = grid().spell(point(question));
    tasks_.push_back(
        docket_.add({fmt::format("verify\n{} {}\n{}\n{}\n{}", files, constants, property(question).text,
                                 verify::name_of(request_.engine, request_.arithmetic),
                                 fmt::join(request_.assumptions, "\n")),
                     title(question),
                     [subject = subject_, question] { return make_verifier(subject->conjecture(question)); },
                     [subject = subject_, question] {
                       return verify::refines_flows(*subject->conjecture(question).model);
                     }}));
  }
}

VerifyJob::VerifyJob(const VerifyRequest& request, const Allowance& allowance) : VerifyJob(request) {
  validate();
  reopen(allowance);
}

VerifyJob::VerifyJob(LeafState stored) : VerifyJob(decode_verify_request(stored.request)) {
  restore(std::move(stored));
}

std::unique_ptr<Runner> VerifyJob::make_runner(ByteView description) {
  return make_leaf_runner(VerifyJob(decode_verify_request(description)).docket().tasks());
}

Bytes VerifyJob::identity() const {
  VerifyRequest essence = request_;
  essence.input.forget_file_names();
  return encode(essence);
}

void VerifyJob::order_leaves() const {
  for (std::size_t question = 0; question < question_count(); ++question) outcome(question);
}

Ending VerifyJob::ending() const {
  bool is_all_in_error = true;
  for (std::size_t question = 0; question < question_count(); ++question) {
    const Outcome found = outcome(question);
    if (found.is_over_budget()) return Ending::OutOfBudget;
    is_all_in_error = is_all_in_error && found.hitch == verify::Hitch::Error;
  }
  return is_all_in_error ? Ending::Failed : Ending::Answered;
}

std::vector<Table> VerifyJob::answer_tables() const {
  std::vector<std::size_t> questions(question_count());
  std::iota(questions.begin(), questions.end(), 0);
  std::vector<Outcome> outcomes;
  outcomes.reserve(questions.size());
  for (const std::size_t question : questions) outcomes.push_back(outcome(question));
  const Source& model = request_.input.model;
  return {{"results",
           {column_of("property", questions, [&](std::size_t q) { return property(q).label(); }),
            column_of("constants", questions, [&](std::size_t q) { return grid().spell(point(q)); }),
            column_of("verdict", outcomes, [](const Outcome& o) { return std::string(name_of(o.verdict)); }),
            column_of("reason", outcomes, [](const Outcome& o) { return o.reason(); }),
            column_of("engine", outcomes, [](const Outcome& o) { return std::string(name_of(o.engine)); }),
            column_of("triggered", outcomes,
                      [](const Outcome& o) { return o.is_triggered ? std::int64_t{*o.is_triggered} : -1; }),
            column_of("states", outcomes, [](const Outcome& o) { return o.coverage.states; }),
            column_of("counterexample", outcomes, [](const Outcome& o) { return o.story; })}},
          {"model", {{"name", std::vector{model.name}}, {"text", std::vector{model.text}}}}};
}

}  // namespace assay::jobs
