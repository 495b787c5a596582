//! How much an English word says about which skill is wanted. A word in no list here says much.
//!
//! Each word stands for all that share its stem.

/// Words of any request, and those with which descriptions say when they apply.
pub(super) const GENERIC: &str = "able accept across actual actually add additional agent ahead allow almost \
    alone along already always another answer anymore anything appear apply approach appropriate \
    around ask assume available avoid away back bad base basically become begin behavior \
    behaviour believe below best better big bit both bring broken call care case cause certain \
    change check choose claude clear close code com come common complete confirm consider contain \
    continue correct create current day decide default define detail different directly done down \
    during each early easy either else end enough ensure entire especially etc even ever every \
    everything exactly example exist expect explain explicit fail fall far feel few figure file \
    find fine finish first fix follow forward found full further general get github give go going \
    gone good got great guess half handle happen hard hello help hey high hmm hold http https \
    idea implement important improve include instead invoke involve item job keep kind know large \
    last late later latest least leave left less let like likely line little live long look lot \
    low made main make many matter may maybe md mean mention mind miss moment move multiple name \
    near necessary need never new next nice non none normal nothing notice number off often ok \
    okay old once one open option otherwise out over own part per perhaps phrase pick place \
    please point possible prefer present pretty previous proactively probably problem proper \
    provide put question quick quite rather read ready real really reason recent relate relevant \
    remain remove require rest result right run say second see seem sense set several short show \
    side similar simple since single skill small solve someone something sometimes soon sorry \
    sound specific start stay step still stop stuff such suggest support sure take task tell \
    thank thing think three time today together tool top trigger try turn two under understand \
    unless until up update use useful user usual via want way well went whatever whenever whole \
    within without wonder work worth write written wrong www yeah yes yet";

/// Words of any programming work.
pub(super) const COMMON: &str = "access account action active address alert amend analyse analysis analyze \
    api app application architecture argument array article assert attempt auth author auto \
    automate automatic background bash batch binary block body boolean bootstrap branch break \
    browser bug build button byte cache capture card catch chain character chunk ci class clean \
    cleanup cli client codebase collect column command comment commit compare compile component \
    concurrent condition config configuration configure conflict connect connection consistent \
    constant content context control convention conversation convert copy core count cover \
    coverage crash critical custom cut data database date debug delete depend dependency describe \
    description design detect dev develop development diff directory disable display doc document \
    documentation download draft drop duplicate edge edit empty enable endpoint engine entry env \
    environment error event exception execute exit export expose external extract face failure \
    fallback false fast feature feedback fetch field fill filter flag flow folder force form \
    format framework function generate gh git global graph group guide hash head header helper \
    hide history home hook host human id identify ignore image implementation import index info \
    information initial input insert inside install instruction integration interface internal \
    introduce investigate io issue json key label language level library limit link lint list \
    load local lock log logic login loop machine manage manual map mark match max memory merge \
    message metadata method migrate mode model modify module month network note null object \
    operation order origin output overview package page parallel parameter parent parse pass path \
    pattern perform performance permission phase plan platform plugin post pr pre prepare prevent \
    print process produce product production progress project prompt propose public publish pull \
    push quality query race raw readme rebase receive record reduce refactor reference regression \
    release remote rename render replace reply repo report repository request reset resolve \
    resource response restore resume retry return reuse revert review rewrite risk root rule safe \
    sample save scenario scope screen script search section select send separate server service \
    session setting setup share shell ship simplify site size skip slow source space split src \
    stage stale standard state static status storage store strategy stream string structure style \
    sub submit success summarise summarize summary switch sync system table tag target team tech \
    template temporary terminal test text timeout title todo token total track transcript tree \
    true type unit unknown upload url usage valid validate value variable verify version view \
    visible wait warning web week window word workflow worktree wrap year";

/// Groups of words for one topic, with commas between the groups.
pub(super) const SYNONYMS: &str = "kubernetes k8s kubectl helm pod, accessibility accessible a11y wcag, i18n \
    l10n internationalize internationalise internationalization localize localise localization \
    locale translate translation, spreadsheet excel xlsx xls workbook, slide deck pptx powerpoint \
    keynote, chart plot visualize visualise visualization visualisation histogram, docker \
    dockerfile containerize containerise, postgres postgresql psql, postmortem mortem outage \
    incident, diagram flowchart, photo picture png jpg jpeg, video mp4 mov, audio mp3 wav \
    podcast, vulnerability vulnerable security cve exploit pentest, license licence, flaky \
    intermittent intermittently randomly nondeterministic, upgrade bump outdated, regex regexp, \
    email mail newsletter, payment billing pay, authentication sso oauth signin, scrape scraper \
    crawl crawler, cost spend expensive, ticket jira backlog, deploy deployment rollout, rollback \
    downgrade, swagger openapi, ios iphone ipad, javascript js, typescript ts, python py, golang, \
    terraform tf, notebook jupyter ipynb, dataset csv, latency slowness sluggish bottleneck, \
    optimize optimise optimization speedup faster, colour color, transcribe transcription \
    subtitle, meeting calendar, tweet twitter, proofread grammar typo spelling, onboard \
    onboarding newcomer, trace tracing, benchmark perf, db sql, secret credential, llm chatbot";
