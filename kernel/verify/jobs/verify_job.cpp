#include "kernel/verify/jobs/verify_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/frontends/languages/languages.h"
#include "kernel/support/option.h"
#include "kernel/verify/verifier.h"

namespace assay::verify {

using logic::Quantifier;

VerifyJob::VerifyQuerySet::VerifyQuerySet(const VerifyRequest& request)
    : engine(request.engine),
      arithmetic(request.arithmetic),
      assumption_count(request.assumptions.size()),
      parsed_model(parse(request)),
      grid(parsed_model->axes(), chosen.size(), max_verify_queries) {}

std::unique_ptr<frontends::ParsedModel> VerifyJob::VerifyQuerySet::parse(const VerifyRequest& request) {
  frontends::Input input = request.input;
  input.purpose = frontends::Purpose::Verification;
  for (const std::string& text : request.assumptions)
    input.extra_properties.push_back(whole_span({name_of(Option::Assume), text}));
  std::unique_ptr<frontends::ParsedModel> all = languages::load_model(input);
  const std::vector<frontends::Property>& properties = all->properties();
  for (std::size_t i = 0; i < properties.size(); ++i) {
    const frontends::Property& property = properties[i];
    if (i + assumption_count >= properties.size()) {
      if (property.quantifier != Quantifier::ForAll)
        reject(property.span, "an assumption is a plain formula");
    } else if (property.quantifier != Quantifier::Quantitative) {
      chosen.push_back(i);
    } else if (input.property_names.empty() && input.properties.empty()) {
      skipped.push_back(property.label());
    } else {
      reject(property.span, "assay verify does not compute probabilities or expectations",
             "give the formula alone, or use assay check");
    }
  }
  if (!chosen.empty()) return all;
  // There is no property to verify, so the model is loaded again with one that rules out faults or deadlocks.
  input.properties = {languages::default_safety_property(input)};
  chosen = {0};
  return languages::load_model(input);
}

VerificationQuery VerifyJob::VerifyQuerySet::verification_query(std::size_t query) const {
  const std::vector<frontends::Property>& properties = parsed_model->properties();
  const std::vector<ir::Value> constants = grid[query / chosen.size()];
  std::vector<frontends::QueryRequest> requested{{chosen[query % chosen.size()], constants}};
  for (std::size_t i = properties.size() - assumption_count; i < properties.size(); ++i)
    requested.push_back({i, constants});
  frontends::LoweredModel lowered = parsed_model->lower(constants, requested);
  std::vector<logic::AnnotatedFormula> formulas;
  for (std::size_t i = 0; i < requested.size(); ++i) {
    if (const auto* error = std::get_if<InputError>(&lowered.queries[i])) throw InputError(*error);
    const frontends::Property& written = properties[requested[i].property];
    formulas.push_back(logic::AnnotatedFormula::from_query(std::get<logic::Query>(lowered.queries[i]),
                                                           written.text, written.span));
  }
  logic::AnnotatedFormula hypothesis = all_of(lowered.model.expressions, std::span(formulas).subspan(1));
  const bool is_existential = property(query).quantifier == Quantifier::Exists;
  return {.model = std::make_shared<ir::Model>(std::move(lowered.model)),
          .hypothesis = std::move(hypothesis),
          .property = formulas.front(),
          .is_existential = is_existential,
          .engine = engine,
          .arithmetic = arithmetic,
          .trigger = is_existential ? std::nullopt : std::get<logic::Query>(lowered.queries.front()).trigger};
}

VerifyJob::VerifyJob(VerifyRequest request)
    : request_(std::move(request)), query_set_(std::make_shared<VerifyQuerySet>(request_)) {
  const std::string files = languages::digest_of_files(request_.input);
  for (std::size_t query = 0; query < grid().size() * query_set_->chosen.size(); ++query) {
    const std::string constants = grid().format_point(point(query));
    tasks_.push_back(obligations_.add(
        {fmt::format("verify\n{} {}\n{}\n{}\n{}", files, constants, property(query).text,
                     name_of(request_.engine, request_.arithmetic), fmt::join(request_.assumptions, "\n")),
         title(query),
         [query_set = query_set_, query] { return make_verifier(query_set->verification_query(query)); },
         [query_set = query_set_, query] {
           return query_set->verification_query(query).model->has_adaptive_integration();
         }}));
  }
}

VerifyJob::VerifyJob(const VerifyRequest& request, const ResourceLimits& limits) : VerifyJob(request) {
  validate();
  reopen(limits);
}

VerifyJob::VerifyJob(LeafJobState stored) : VerifyJob(decode_verify_request(stored.request)) {
  restore(std::move(stored));
}

std::unique_ptr<JobRunner> VerifyJob::make_runner(ByteView description) {
  return make_leaf_runner(VerifyJob(decode_verify_request(description)).obligations().tasks());
}

Bytes VerifyJob::identity() const {
  VerifyRequest canonical = request_;
  canonical.input.clear_file_names();
  return encode(canonical);
}

void VerifyJob::request_leaves() const {
  for (std::size_t query = 0; query < query_count(); ++query) result(query);
}

JobStatus VerifyJob::status() const {
  bool is_all_in_error = true;
  for (std::size_t query = 0; query < query_count(); ++query) {
    const VerificationResult found = result(query);
    if (found.is_over_budget()) return JobStatus::OutOfBudget;
    is_all_in_error = is_all_in_error && found.unknown_reason == UnknownReason::Error;
  }
  return is_all_in_error ? JobStatus::Failed : JobStatus::Answered;
}

}  // namespace assay::verify
