package leakgate.junit;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.TestInstancePostProcessor;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Fails the test, or the class's set-up, that leaks native memory or a JNI resource. */
public final class LeakgateExtension
    implements ExecutionCondition,
        TestInstancePostProcessor,
        BeforeAllCallback,
        BeforeEachCallback,
        InvocationInterceptor {
  private static final String DETECTED = "junit.jupiter.extensions.autodetection.enabled";
  private static final Namespace NAMESPACE = Namespace.create(LeakgateExtension.class);
  private static final Pattern INVOCATION =
      Pattern.compile("\\[(?:test-template-invocation|dynamic-container|dynamic-test):#(\\d+)]");
  private static final Pattern CLASS_INVOCATION =
      Pattern.compile("\\[class-template-invocation:#(\\d+)]");

  /**
   * JUnit creates an instance of a disabled test too, but never tears it down. Keeping such
   * instances reachable stops what they hold from being reported as a leak.
   */
  private static final Set<Object> UNUSED_INSTANCES =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

  /** JUnit calls this, through the service loader or for {@link LeakCheck}. */
  public LeakgateExtension() {}

  /**
   * Opens a class's scope here, because JUnit calls this before the class's static initialiser runs
   * and before it creates a shared instance.
   */
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    boolean isClass = context.getTestClass().isPresent() && !context.getTestMethod().isPresent();
    if (isClass && !runOf(context).isRefused()) {
      beforeAll(context);
    }
    return ConditionEvaluationResult.enabled("leakgate disables nothing");
  }

  @Override
  public void postProcessTestInstance(Object instance, ExtensionContext context) {
    if (hasLifecycle(context, Lifecycle.PER_METHOD)) {
      UNUSED_INSTANCES.add(instance);
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    Scope scope = Scope.ofClass(context.getUniqueId(), className(context));
    checkUntilCleared(context, scope, Lifecycle.PER_CLASS);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    context.getRequiredTestInstances().getAllInstances().forEach(UNUSED_INSTANCES::remove);
    Optional<RepeatedTest> repeated =
        AnnotationSupport.findAnnotation(context.getTestMethod(), RepeatedTest.class);
    String numbers = numbers(INVOCATION, context);
    // The repetitions of a test are its rounds, and share its name.
    String name = methodName(context) + (repeated.isPresent() ? "" : numbers);
    int round = repeated.isPresent() ? Integer.parseInt(numbers.substring(1)) - 1 : 0;
    int rounds = repeated.map(RepeatedTest::value).orElse(1);
    Scope scope = Scope.ofRound(context.getUniqueId(), name, round, rounds);
    checkUntilCleared(context, scope, Lifecycle.PER_METHOD);
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
      throws Throwable {
    ExtensionContext factory = context;
    while (!factory.getTestMethod().isPresent()) {
      factory = factory.getParent().get();
    }
    String name = methodName(factory) + numbers(INVOCATION, context);
    Scope scope = Scope.ofTest(context.getUniqueId(), name);
    if (!open(context, scope)) {
      invocation.proceed();
      return;
    }
    store(context).put(context.getUniqueId(), true);
    try {
      invocation.proceed();
    } catch (Throwable thrown) {
      check(context, scope, thrown, null);
      throw thrown;
    }
    check(context, scope, null, null);
  }

  /**
   * Opens a scope, and checks it when JUnit clears the context's store. If the test instance's
   * lifecycle is {@code lifecycle}, the instance ends with the scope, and so is no root.
   */
  private static void checkUntilCleared(
      ExtensionContext context, Scope scope, Lifecycle lifecycle) {
    if (!open(context, scope)) {
      return;
    }
    boolean dropsInstance = hasLifecycle(context, lifecycle);
    Runnable close =
        () ->
            check(
                context,
                scope,
                context.getExecutionException().orElse(null),
                dropsInstance ? context.getTestInstances().orElse(null) : null);
    store(context).put(context.getUniqueId(), new Closer(close));
  }

  private static boolean open(ExtensionContext context, Scope scope) {
    if (isChecked(context) || !runOf(context).open(scope)) {
      return false;
    }
    if (scope.refusal != null) {
      throw new ExtensionConfigurationException("leakgate: " + scope.refusal);
    }
    return true;
  }

  private static void check(
      ExtensionContext context, Scope scope, Throwable thrown, Object droppedInstances) {
    scope.ending = endingOf(thrown);
    AssertionError failure = scope.check(droppedInstances);
    if (scope.counted[1] != 0) {
      Map<String, String> entry = new LinkedHashMap<>();
      entry.put("leakgate_bytes", Long.toString(scope.counted[0]));
      entry.put("leakgate_blocks", Long.toString(scope.counted[1]));
      context.publishReportEntry(entry);
    }
    throwIfAny(failure);
  }

  private static void throwIfAny(AssertionError failure) {
    if (failure != null) {
      throw failure;
    }
  }

  private static boolean hasLifecycle(ExtensionContext context, Lifecycle lifecycle) {
    return context.getTestInstanceLifecycle().equals(Optional.of(lifecycle));
  }

  /** However often the extension is registered, a scope is checked once. */
  private static boolean isChecked(ExtensionContext context) {
    return store(context).get(context.getUniqueId()) != null;
  }

  private static CheckedRun runOf(ExtensionContext context) {
    ExtensionContext root = context.getRoot();
    synchronized (LeakgateExtension.class) {
      CheckedRun run = store(root).get(CheckedRun.class, CheckedRun.class);
      if (run == null) {
        run = begin(root);
        store(root).put(CheckedRun.class, run);
      }
      return run;
    }
  }

  private static CheckedRun begin(ExtensionContext root) {
    // JUnit 4 or TestNG may be running Jupiter.
    CheckedRun outer = SharedRun.endIfIdle();
    if (outer != null) {
      return outer;
    }
    Settings settings = new Settings(name -> root.getConfigurationParameter(name).orElse(null));
    boolean everyClass = root.getConfigurationParameter(DETECTED, Boolean::valueOf).orElse(false);
    CheckedRun run = CheckedRun.begin(settings, everyClass);
    store(root).put(Closer.class, new Closer(() -> throwIfAny(run.end())));
    return run;
  }

  private static ExtensionContext.Store store(ExtensionContext context) {
    return context.getStore(NAMESPACE);
  }

  /** Such as "com.example.CodecTest/2" for the second invocation of a @ParameterizedClass. */
  private static String className(ExtensionContext context) {
    return context.getRequiredTestClass().getName() + numbers(CLASS_INVOCATION, context);
  }

  private static String methodName(ExtensionContext context) {
    return className(context) + "." + context.getRequiredTestMethod().getName();
  }

  /** Such as "/2" for a parameterized test's second case. */
  private static String numbers(Pattern invocation, ExtensionContext context) {
    StringBuilder numbers = new StringBuilder();
    for (Matcher match = invocation.matcher(context.getUniqueId()); match.find(); ) {
      numbers.append('/').append(match.group(1));
    }
    return numbers.toString();
  }

  private static int endingOf(Throwable thrown) {
    if (thrown == null) {
      return Library.ENDED_NORMALLY;
    }
    return thrown instanceof TestAbortedException ? Library.SKIPPED : Library.FAILED;
  }
}
