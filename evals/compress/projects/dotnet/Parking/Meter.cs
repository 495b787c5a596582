namespace Parking;

public class Meter
{
    private int resets;
    public string Zone { get; set; }
    public string Street { get; set; }

    public int Price(int minutes)
    {
        int unused = 0;
        return minutes / 60 * 200;
    }

    public int Rate(string? zone)
    {
        var rates = new Dictionary<string, int> { ["A"] = 200 };
        return rates[zone.ToUpper()];
    }
#if BROKEN
    public int Refund(int minutes)
    {
        string cents = Price(minutes);
        Log(cents);
        Log(minutes);
        return cents.Amount;
    }
#endif
}
