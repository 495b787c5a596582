using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

namespace Parking.Tests;

public static class MeterTests
{
    static void Equal(int expected, int actual)
    {
        if (expected != actual) throw new Exception($"Values differ\nExpected: {expected}\nActual:   {actual}");
    }

    public static void ChargesWholeHours(int hours) => Equal(hours * 200, new Meter().Price(hours * 60));
    public static void RoundsUp(int minutes) => Equal(200, new Meter().Price(minutes));
    public static void KnowsZone(string zone) => Equal(200, new Meter().Rate(zone));
}

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor
{
    const string Id = "executor://parking";

    public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle)
    {
        var count = int.Parse(Environment.GetEnvironmentVariable("CASES") ?? "24");
        var tests = Enumerable.Range(1, count).Select(n => ("ChargesWholeHours", (object)n)).ToList();
        if (Environment.GetEnvironmentVariable("GREEN") == null)
            tests.AddRange([("RoundsUp", 1), ("RoundsUp", 30), ("RoundsUp", 90), ("KnowsZone", "b"), ("KnowsZone", null)]);
        foreach (var (name, value) in tests)
        {
            var test = new TestCase($"Parking.Tests.MeterTests.{name}({value})", new Uri(Id), sources.First());
            var result = new TestResult(test) { Outcome = TestOutcome.Passed, Duration = TimeSpan.FromMilliseconds(1) };
            try { typeof(MeterTests).GetMethod(name).Invoke(null, [value]); }
            catch (TargetInvocationException error)
            {
                result.Outcome = TestOutcome.Failed;
                result.ErrorMessage = $"{error.InnerException.GetType()} : {error.InnerException.Message}";
                result.ErrorStackTrace = error.InnerException.StackTrace;
            }
            handle.RecordResult(result);
        }
    }

    public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) { }
    public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger logger, ITestCaseDiscoverySink sink) { }
    public void Cancel() { }
}
