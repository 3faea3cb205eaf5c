#include "kernel/frontends/req/imports.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/frontends/req/grammar.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/syntax/token_cursor.h"

namespace assay::req {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_imports = 1000;

class Importer {
 public:
  explicit Importer(const FileReader& read_file) : read_file_(read_file) {}

  std::vector<Source> read(const Source& model) && {
    follow(model);
    errors_.throw_if_any();
    return std::move(found_);
  }

 private:
  struct OpenFile {
    fs::path canonical_path;
    std::string name;
  };

  static fs::path canonical_path_of(const fs::path& path) {
    std::error_code ignored;  // Any error is reported when the file is read.
    return fs::weakly_canonical(path, ignored);
  }

  void follow(const Source& source) {
    open_.push_back({canonical_path_of(source.name), source.name});
    errors_.attempt([&] {
      for (syntax::TokenCursor cursor(whole_span(source), grammar()); !cursor.at_end();) {
        if (cursor.take().text() != "import" || !cursor.next_is(syntax::Token::Kind::Quoted)) continue;
        errors_.attempt([&] { import(cursor.expect_quoted("a file")); });
      }
    });
    open_.pop_back();
  }

  void import(const Span& named) {
    std::string written(named.text());
    std::ranges::replace(written, '\\', '/');
    const fs::path path = fs::path(named.source->name).parent_path() / written;
    const fs::path canonical_path = canonical_path_of(path);
    if (auto open = std::ranges::find(open_, canonical_path, &OpenFile::canonical_path);
        open != open_.end()) {
      std::string cycle;
      for (; open != open_.end(); ++open) cycle += open->name + " imports ";
      reject(named, fmt::format("an import cycle: {}{}", cycle, path.string()));
    }
    if (!seen_.insert(canonical_path).second) return;
    if (seen_.size() > max_imports)
      reject(named, fmt::format("a model may import at most {} files", max_imports));
    Source source;
    try {
      source = read_file_(path);
    } catch (const InputError& error) {
      if (error.diagnostics().front().span.source) throw;
      reject(named, error.diagnostics().front().message, error.diagnostics().front().hint);
    }
    follow(source);
    found_.push_back(std::move(source));
  }

  const FileReader& read_file_;
  std::vector<OpenFile> open_;
  std::set<fs::path> seen_;
  std::vector<Source> found_;
  Diagnostics errors_;
};

}  // namespace

std::vector<Source> read_imports(const Source& model, const FileReader& read_file) {
  return Importer(read_file).read(model);
}

}  // namespace assay::req
