#pragma once

// ci/removed-releases puts this call before every release in a library, so that one build serves
// for removing any of them. Non-zero for the release that $REMOVED_RELEASE names. C includes it
// too.
#ifdef __cplusplus
extern "C"
#endif
    int
    IsReleaseRemoved(int release, const void* pointer, const char* function);
