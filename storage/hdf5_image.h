#pragma once

#include <string>

#include "kernel/base/bytes.h"
#include "storage/snapshot.h"

/// A snapshot as the bytes of an HDF5 file, and back. The library never touches a disk: it does not
/// survive a full one, and its locks fail on network file systems.
namespace assay::storage {

Bytes to_image(const Snapshot& snapshot);

/// Whether a file that begins so could be HDF5.
bool has_hdf5_signature(ByteView start);

/// Throws InputError, which calls the image `name`, if it is foreign, damaged or from a newer release.
Snapshot from_image(ByteView image, const std::string& name);

}  // namespace assay::storage
