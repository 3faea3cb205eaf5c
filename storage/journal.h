#pragma once

#include <string>
#include <vector>

#include "kernel/base/bytes.h"
#include "storage/file.h"

/// The bytes of a journal: a header, then checksummed records. docs/result-file.md gives the layout.
namespace assay::storage {

bool has_journal_signature(ByteView start);
void write_journal_header(File& journal);
void write_record(File& journal, ByteView payload);

/// The payloads, without a torn tail. Throws InputError, which calls the journal `name`, if it is
/// foreign, from a newer release, or damaged anywhere else.
std::vector<ByteView> read_records(ByteView journal, const std::string& name);

}  // namespace assay::storage
