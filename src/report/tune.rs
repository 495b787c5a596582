//! The view of `tare tune`.

use super::{Page, Section, Table, source};
use crate::format::{count, counted, percent, tokens, usd};
use crate::insight::rot::Verdict;
use crate::insight::stats::share;
use crate::insight::tune::{CacheReport, MIN_COMPACTIONS, MIN_REQUESTS, Report};

pub const UNTIL_THEN: &str = "Until there is more history, `tare install --with early-compact` sets a default cap on the context.";

/// A cache lifetime that changes the cost by less is not worth a change.
const MIN_CACHE_SAVING: f64 = 0.01;

/// `is_applying` leaves out the advice to apply the result.
pub fn page(report: &Report, is_applying: bool) -> Page {
    let page = Page::new("tare tune", source::subtitle(&report.source));
    if !report.enough_history {
        let text = format!(
            "There is too little history to tune from: it takes {MIN_REQUESTS} requests, and there are {} {} \
             {UNTIL_THEN}",
            report.requests,
            source::searched(&report.source),
        );
        return page.section(
            Section::new("")
                .text(text)
                .notes(source::problems(&report.source)),
        );
    }
    let check = format!(
        "All figures are modelled. With nothing changed the model gives {}, against {} recorded.",
        usd(report.modelled_usd),
        usd(report.recorded_usd)
    );
    let mut page = page.section(
        Section::new("")
            .text(advice(report, is_applying))
            .note(check),
    );
    if report.curve[0].extra_compactions > 0 {
        page = page.section(
            Section::new("")
                .table(curve(report))
                .note(assumptions(report)),
        );
    }
    let rest = Section::new("")
        .notes(knee(report))
        .text(cache(&report.cache, report.is_worth_applying()));
    page.section(
        rest.note(source::prices(&report.source))
            .notes(source::problems(&report.source)),
    )
}

fn advice(report: &Report, is_applying: bool) -> String {
    if !report.is_worth_applying() {
        return "Compacting earlier would not have saved as much as 1% of this history's cost."
            .to_owned();
    }
    let best = &report.best;
    let interval = (report.best_saving_interval).map_or(String::new(), |interval| {
        format!(
            "; 95% interval {} to {}",
            percent(interval.low),
            percent(interval.high)
        )
    });
    let doubt = if (report.best_saving_interval).is_some_and(|interval| interval.low < 0.0) {
        " That may be noise."
    } else {
        ""
    };
    let how = if is_applying {
        ""
    } else {
        " `tare tune --apply` sets it."
    };
    format!(
        "A compaction window of {} would have been cheapest, and saved {} ({}{interval}).{doubt}{how}",
        tokens(best.window as f64),
        usd(report.modelled_usd - best.usd),
        percent(best.saving),
    )
}

fn curve(report: &Report) -> Table {
    let times = report
        .sensitivity
        .iter()
        .map(|other| format!("×{}", other.times));
    let fixed = ["Window", "compacts at", "extra", "cost", "saving"].map(String::from);
    let mut table = Table::new(fixed.into_iter().chain(times));
    // Past the first window that is never reached, every row would be the same.
    let reached = report
        .curve
        .iter()
        .take_while(|outcome| outcome.extra_compactions > 0);
    for (index, outcome) in reached.enumerate() {
        let saving = |best: u64, saving: f64| {
            format!(
                "{}{}",
                if best == outcome.window { "*" } else { "" },
                percent(saving)
            )
        };
        let others = (report.sensitivity.iter())
            .map(|other| saving(other.best.window, other.curve[index].saving));
        let cells = [
            tokens(outcome.window as f64),
            tokens(outcome.compacts_at as f64),
            count(outcome.extra_compactions),
            usd(outcome.usd),
            saving(report.best.window, outcome.saving),
        ];
        table.bar_row(cells.into_iter().chain(others), outcome.saving);
    }
    table
}

fn assumptions(report: &Report) -> String {
    let (cost, seen) = (
        &report.assumptions.cost,
        report.assumptions.compactions_seen as u64,
    );
    let origin = if report.assumptions.measured {
        format!("the mean of your {}", counted(seen, "compaction"))
    } else {
        format!("defaults: measuring takes {MIN_COMPACTIONS} compactions, and you have {seen}")
    };
    format!(
        "* marks the cheapest. Each extra compaction pays for a {}-token summary, a new cache ({} beyond start-up), \
         a {} resume packet, and {} of re-reading in {:.1} requests ({origin}). \
         The × columns give the saving with that re-reading multiplied. \
         Recorded compactions stay where they were, and a loss of quality is not priced.",
        tokens(cost.summary_output_tokens),
        tokens(cost.kept_tokens),
        tokens(cost.packet_tokens),
        tokens(cost.reread_tokens),
        cost.extra_requests,
    )
}

fn knee(report: &Report) -> Option<String> {
    let doubt = if report.rot_verdict == Verdict::Rot {
        ""
    } else {
        ", which may be noise"
    };
    let knee = report.rot_knee.as_ref()?;
    let measure = if knee.label.ends_with('%') {
        "fill"
    } else {
        "tokens"
    };
    Some(format!(
        "`tare rot` finds a knee at {} {measure}{doubt}.",
        knee.label
    ))
}

fn cache(cache: &CacheReport, has_window: bool) -> String {
    let saving = share(
        cache.five_minutes_usd - cache.one_hour_usd,
        cache.five_minutes_usd,
    );
    let at_best = share(
        cache.five_minutes_at_best_usd - cache.one_hour_at_best_usd,
        cache.five_minutes_at_best_usd,
    );
    let change = |saving: f64| {
        format!(
            "{} {}",
            percent(saving.abs()),
            if saving < 0.0 { "more" } else { "less" }
        )
    };
    let with_window = if has_window {
        format!(", and {} at the best window", change(at_best))
    } else {
        String::new()
    };
    let advice = if cache.one_hour_share > 0.5 {
        " You mostly use the 1-hour one."
    } else if saving >= MIN_CACHE_SAVING && (!has_window || at_best >= MIN_CACHE_SAVING) {
        " `tare install --with cache-1h` sets it."
    } else {
        ""
    };
    format!(
        "With your {} of 5 to 60 minutes, the 1-hour cache costs {} than the 5-minute one ({} against {}){with_window}.{advice}",
        counted(cache.pauses_under_an_hour, "pause"),
        change(saving),
        usd(cache.one_hour_usd),
        usd(cache.five_minutes_usd),
    )
}
