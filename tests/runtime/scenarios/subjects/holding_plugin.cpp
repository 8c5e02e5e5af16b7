extern "C" void** PluginGlobal() {
  static void* slot;
  return &slot;
}

extern "C" void** PluginThreadLocal() {
  static thread_local void* slot;
  return &slot;
}
