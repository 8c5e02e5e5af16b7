"""The right verdicts for subject/Scenarios.java, which are the same under every harness."""

from harnesses import HERE


def place_of(text: str, file: str = "Scenarios.java") -> str:
    lines = (HERE / "subject" / file).read_text().splitlines()
    return f"{file}:{next(n for n, line in enumerate(lines, 1) if text in line)}"


# What each failure must say, in order.
LEAKS = {
    "dropReference": ["1 JNI resource", "NewGlobalRef", "Scenarios.dropReference"],
    "dropReferenceThatAThreadOnceHad": ["1 JNI resource", "Scenarios.dropReference"],
    "dropReferenceThatAWorkerWasLent": ["1 JNI resource", "Scenarios.dropReference"],
    "dropClassReference": ["1 JNI resource", "Scenarios.dropClassReference"],
    "dropHandle": ["1,000 bytes in 1 block", "Natives_allocate", "natives.cpp:", "dropHandle"],
    "dropHandleThatAServiceThreadOnceHad": ["1,000 bytes in 1 block", "AServiceThreadOnceHad"],
    "dropOneOfTwoLikeCalls": ["1,000 bytes in 1 block", place_of("The second of two")],
    "dropTailCalledHandle": ["1,000 bytes", "from calloc", "Natives.allocateByTailCall"],
    "dropHandleInCallback": ["dropHandle ", "Natives_callBack", "dropHandleInCallback"],
    "dropHandleOnPool": ["1,000 bytes", "Scenarios.dropHandle", "On thread"],
    "dropWeaklyKeptOwner": ["1,234 bytes", "Owner.<init>", "dropWeaklyKeptOwner"],
    "dropOwnerThatItsPeerHolds": ["8 bytes in 1 block and 1 JNI resource", "makePeer"],
    "dropHandleInCleaner": ["1,000 bytes", "dropHandleInCleaner"],
    "loadLeakyLibrary": [
        "333 bytes in 2 blocks (", "JNI_OnLoad", "loadLeaky", "ConstructLibrary", "loadLeaky"],
    "dropConnection": ["NativeDB", "dropConnection", place_of("DriverManager.getConnection")],
    "dropJdkUnsafeMemory": ["4,000 bytes in 1 block", "Unsafe.allocateMemory", "dropJdkUnsafe"],
    "dropJdkResizedMemory": ["6,000 bytes in 1 block", "Unsafe.reallocateMemory", "dropJdkResized"],
    "dropJnaMemory": ["555 bytes in 1 block", "com.sun.jna.Native.malloc", "dropJnaMemory"],
    "keepCharacters": ["GetStringChars", "borrowCharacters", "Call ReleaseStringChars"],
    "keepBytes": ["GetByteArrayElements", "borrowBytes", "JNI_COMMIT"],
    "stayCritical": ["1 JNI resource", "GetPrimitiveArrayCritical", "stayCritical"],
    "stayCriticalInString": ["GetStringCritical", "stayCriticalInString"],
    "keepMonitor": ["MonitorEnter", "keepMonitor"],
    "keepFrame": ["PushLocalFrame", "keepFrame"],
    "endAttached": ["AttachCurrentThreadAsDaemon", "AttachWorker", "DetachCurrentThread"],
    "pileUpLocals": ["513 JNI resources", "NewStringUTF", "MakeStrings", "More than 512"],
}
CLEAN = [
    "nothing",
    "giveAllBack",
    "detachThreads",
    "stayWithinLocals",
    "makeNoReferenceLikeABlock",
    "holdInField",
    "holdInStatic",
    "holdInOtherWays",
    "holdInClassValue",
    "holdThroughPeer",
    "holdOnWaitingThread",
    "holdOnVirtualThread",
    "freeInSlowCleaner",
    "freeInFinalizer",
    "holdJdkMemory",
    "leaveJdkMemoryToCleaners",
    "useJna",
    "collect",
]
ALL = ["useJna_first", *LEAKS, *CLEAN]
