package subject;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.catalina.startup.Tomcat;

/** Tomcat with a JNI leak on one request in ten. It answers a line of input with its port. */
public final class WebService extends HttpServlet {
  private static final long serialVersionUID = 1;
  private final AtomicLong requests = new AtomicLong();

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    long handle = Natives.allocate(4000);
    if (requests.incrementAndGet() % 10 != 0) {
      Natives.release(handle);
    }
    response.getWriter().println("done");
  }

  public static void main(String[] arguments) throws Exception {
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(arguments[0]);
    tomcat.setSilent(true);
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    Tomcat.addServlet(tomcat.addContext("", null), "service", new WebService()).addMapping("/");
    tomcat.start();
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
      System.out.println(tomcat.getConnector().getLocalPort());
    }
    tomcat.stop();
  }
}
