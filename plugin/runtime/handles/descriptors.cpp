#include "runtime/handles/descriptors.hpp"

#include <sys/stat.h>

#include "runtime/base/locks.hpp"
#include "runtime/base/mapped_vector.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

ImmortalVector<DescriptorRecord> records;  // By descriptor.

}  // namespace

bool IdentifyDescriptor(int descriptor, FileIdentity& file) {
  struct stat status {};
  if (kernel::Status(descriptor, status) != 0) return false;
  file = {status.st_dev, status.st_ino};
  return true;
}

void RecordDescriptor(int descriptor, const char* function, Origin origin) {
  DescriptorRecord record{function, origin, {}};
  if (!IdentifyDescriptor(descriptor, record.file)) return;
  const ScopedLock lock(LockFor(LockName::kDescriptors));
  const auto index = static_cast<std::size_t>(descriptor);
  while (records.size() <= index) {
    if (!records.Append({})) return;
  }
  records[index] = record;
}

DescriptorRecord FindDescriptor(int descriptor, FileIdentity file) {
  const ScopedLock lock(LockFor(LockName::kDescriptors));
  const auto index = static_cast<std::size_t>(descriptor);
  return index < records.size() && records[index].file == file ? records[index]
                                                               : DescriptorRecord{};
}

}  // namespace leakgate::runtime
