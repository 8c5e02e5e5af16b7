package leakgate.rewriter;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Makes a method call a hook, which is a static method that takes an Object[]. The array has the
 * method's {@code this}, unless it is static, and then those of its arguments that are objects. At
 * the end of a method that has a result, the result comes last.
 *
 * <p>A hook may replace the last element: an argument at the start, or the result at the end.
 */
public final class Rewriter extends MethodVisitor {
  private final List<Integer> slots = new ArrayList<>();
  private final Type result;
  private final boolean atStart;
  private final String hookClass;
  private final String hook;
  private Type lastArgument;

  private Rewriter(
      MethodVisitor next, int access, String type, boolean atStart, String hookClass, String hook) {
    super(Opcodes.ASM7, next);
    this.result = Type.getReturnType(type);
    this.atStart = atStart;
    this.hookClass = hookClass;
    this.hook = hook;
    int slot = 0;
    if ((access & Opcodes.ACC_STATIC) == 0) {
      slots.add(slot++);
    }
    for (Type argument : Type.getArgumentTypes(type)) {
      if (argument.getSort() >= Type.ARRAY) {
        slots.add(slot);
        lastArgument = argument;
      }
      slot += argument.getSize();
    }
  }

  /** Hooks each method whose name and descriptor together start with {@code method}. */
  public static byte[] addHook(
      byte[] classFile, String method, boolean atStart, String hookClass, String hook) {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(Opcodes.ASM7, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String type, String signature, String[] exceptions) {
            MethodVisitor next = super.visitMethod(access, name, type, signature, exceptions);
            return (name + type).startsWith(method)
                ? new Rewriter(next, access, type, atStart, hookClass, hook)
                : next;
          }
        },
        0);
    return writer.toByteArray();
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (!atStart) {
      return;
    }
    pushValues(0);
    if (lastArgument == null) {
      callHook();
    } else {
      callHookAndPush(slots.size() - 1, lastArgument);
      super.visitVarInsn(Opcodes.ASTORE, slots.get(slots.size() - 1));
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (!atStart && opcode == Opcodes.RETURN) {
      pushValues(0);
      callHook();
    } else if (!atStart && opcode == Opcodes.ARETURN) {
      pushValues(1);
      // From (result, array) to (array, array, index, result).
      super.visitInsn(Opcodes.DUP_X1);
      super.visitInsn(Opcodes.SWAP);
      super.visitIntInsn(Opcodes.BIPUSH, slots.size());
      super.visitInsn(Opcodes.SWAP);
      super.visitInsn(Opcodes.AASTORE);
      callHookAndPush(slots.size(), result);
    }
    super.visitInsn(opcode);
  }

  private void pushValues(int spare) {
    super.visitIntInsn(Opcodes.BIPUSH, slots.size() + spare);
    super.visitTypeInsn(Opcodes.ANEWARRAY, "java/lang/Object");
    for (int index = 0; index < slots.size(); index++) {
      super.visitInsn(Opcodes.DUP);
      super.visitIntInsn(Opcodes.BIPUSH, index);
      super.visitVarInsn(Opcodes.ALOAD, slots.get(index));
      super.visitInsn(Opcodes.AASTORE);
    }
  }

  private void callHookAndPush(int index, Type type) {
    super.visitInsn(Opcodes.DUP);
    callHook();
    super.visitIntInsn(Opcodes.BIPUSH, index);
    super.visitInsn(Opcodes.AALOAD);
    super.visitTypeInsn(Opcodes.CHECKCAST, type.getInternalName());
  }

  private void callHook() {
    super.visitMethodInsn(Opcodes.INVOKESTATIC, hookClass, hook, "([Ljava/lang/Object;)V", false);
  }
}
