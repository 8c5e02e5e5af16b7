#include <jni.h>

#include <numeric>

extern "C" JNIEXPORT jint JNICALL Java_Service_checksum(JNIEnv* env, jclass /*service*/,
                                                        jbyteArray data, jboolean frees) {
  const jsize size = env->GetArrayLength(data);
  auto* copy = new jbyte[size];
  env->GetByteArrayRegion(data, 0, size, copy);
  const jint sum = std::accumulate(copy, copy + size, 0);
  if (frees) delete[] copy;
  return sum;
}
