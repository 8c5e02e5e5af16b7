#pragma once

// ci/removed-releases puts this call before every release in a library, so that one build serves
// for removing any of them. True for the release that $REMOVED_RELEASE names.
bool IsReleaseRemoved(int release, const void* pointer, const char* function);
