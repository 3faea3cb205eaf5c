#pragma once

#include <string>

#include "kernel/support/bytes.h"
#include "storage/snapshot.h"

/// Converts a snapshot to the bytes of an HDF5 file, and back. The HDF5 library works only in memory here,
/// because it does not recover from a full disk and its locks fail on network file systems.
namespace assay::storage {

Bytes to_hdf5_image(const Snapshot& snapshot);

/// Whether these first bytes of a file are the HDF5 signature.
bool has_hdf5_signature(ByteView start);

/// Throws InputError if the image is not a result file of assay, is damaged, or is from a newer release.
/// `name` is used in the message.
Snapshot from_hdf5_image(ByteView image, const std::string& name);

}  // namespace assay::storage
