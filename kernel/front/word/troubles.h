#pragma once

#include <set>

#include "kernel/front/word/marks.h"

namespace assay::word {

/// The errors of a translation, which goes on past them all. A line has one at most: more would be echoes.
class Troubles {
 public:
  /// Runs `item` and keeps what it rejects. Returns whether it went well.
  template <class Item>
  bool attempt(const Item& item) {
    try {
      item();
      return true;
    } catch (const InputError& error) {
      add(error);
      return false;
    }
  }

  void add(const InputError& error);
  void add(const Span& where, std::string message, std::string hint = {});

  void throw_if_any() const;
  std::vector<Mark> as_marks() const;

 private:
  std::vector<Diagnostic> found_;
  std::set<std::string> locations_;
};

/// The name of the mode or module that the span is in, for the subject of a mark.
std::string subject_at(const Span& span);

}  // namespace assay::word
