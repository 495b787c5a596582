// tare's mod. It passes some of the client's events to tare-hook and applies the answer. It decides
// nothing, and on any failure the client does what it would have done.

/**
 * @typedef {{ toolUses: object[], toolResults?: object[] }} Row
 * @typedef {{ text?: string, deferred?: string[], messages?: (number | Row)[] }} Answer
 * @typedef {(event: any) => Promise<any>} Next
 * @typedef {($: Client, event: any, next: Next) => unknown} Hook
 * @typedef {{ (event: string, hook: Hook): void, (event: string, matcher: object, hook: Hook): void }} On
 * @typedef {{
 *   plugin: { root: string },
 *   process: { run(argv: string[], init: object): Promise<{ stdout: string }> },
 *   session: {
 *     id(): Promise<string>,
 *     root(): Promise<string>,
 *     info(): Promise<{ transcriptPath: string }>,
 *     turns(): Promise<number>,
 *     usage(options: object): Promise<unknown>,
 *   },
 *   tool: { list(): Promise<{ name: string }[]> },
 * }} Client
 */

/**
 * `tare install` fills this in. The plugin leaves it, and looks for the program on the PATH.
 * @type {{ program?: string, needsHooks?: boolean }}
 */
const SETUP = {}

const LISTINGS = ['skill_listing', 'agent_listing_delta', 'deferred_tools_delta']
const TIMEOUT_MS = 5000

/**
 * What tare-hook answers to an event; nothing if it is silent, missing or broken.
 * @param {Client} $
 * @param {string} name
 * @param {object} event
 * @returns {Promise<Answer>}
 */
async function ask($, name, event) {
  try {
    const [id, cwd, info] = await Promise.all([$.session.id(), $.session.root(), $.session.info()])
    const stdin = JSON.stringify({
      session_id: id,
      transcript_path: info.transcriptPath,
      cwd,
      needs_hooks: SETUP.needsHooks,
      event,
    })
    const program = SETUP.program ? [SETUP.program] : ['sh', `${$.plugin.root}/hooks/plugin.sh`]
    const { stdout } = await $.process.run([...program, 'mod', name], { stdin, timeoutMs: TIMEOUT_MS })
    return JSON.parse(stdout) ?? {}
  } catch {
    return {}
  }
}

/**
 * The tools to defer, where no list of deferred ones has brought the answer.
 * @param {Client} $
 * @param {boolean} hasBegun
 * @returns {Promise<string[]>}
 */
async function toDefer($, hasBegun) {
  const { deferred } = await ask($, 'tool.describe', { hasBegun })
  return Array.isArray(deferred) ? deferred : []
}

/**
 * A row without the two further copies that it has of each tool's result.
 * @param {Row} row
 * @returns {Row}
 */
function slim(row) {
  return {
    ...row,
    toolUses: row.toolUses.map(use => ({ ...use, text: undefined, result: undefined })),
    toolResults: row.toolResults?.map(result => ({ ...result, result: undefined })),
  }
}

/** @param {On} on */
export function register(on) {
  /**
   * Each agent's latest prompt, the main one's under `undefined`. The client makes its listings
   * after the prompt hook has run, so a first prompt goes to tare-hook with them.
   * @type {Map<string | undefined, string>}
   */
  const prompts = new Map()
  /**
   * The tools that the client would not have deferred by itself.
   * @type {Set<string>}
   */
  const moved = new Set()
  /**
   * The tools to defer in this conversation.
   * @type {Promise<string[]> | undefined}
   */
  let deferred
  /** Whether this conversation has had a turn. `/context` has the tools described before that. */
  let hasBegun = false

  // On a resume the client loads each tool that it has not yet announced as deferred, before it has
  // asked about any. Having it estimate its context makes it ask first, and makes no request.
  on('session.start', async ($, e, next) => {
    if ((await $.session.turns()) > 0) {
      deferred ??= toDefer($, hasBegun)
      if ((await deferred).length) await $.session.usage({ breakdown: 'summary' })
    }
    return next(e)
  })

  on('prompt.submit', (_, e, next) => {
    prompts.set(undefined, e.text)
    return next(e)
  })

  on('turn.start', (_, e, next) => {
    hasBegun = true
    if (e.agentId) prompts.set(e.agentId, e.text)
    return next(e)
  })

  on('prompt.attachment', { type: LISTINGS }, async ($, e, next) => {
    const facts =
      e.type === 'deferred_tools_delta'
        ? { tools: (await $.tool.list()).map(tool => tool.name), moved: [...moved] }
        : { prompt: prompts.get(e.agentId) }
    const answer = await ask($, 'prompt.attachment', { ...e, ...facts })
    if (Array.isArray(answer.deferred)) deferred = Promise.resolve(answer.deferred)
    return next(typeof answer.text === 'string' ? { ...e, text: answer.text } : e)
  })

  on('tool.describe', { provider: { plugin: 'engine' } }, async ($, e, next) => {
    if (e.isDeferred) return next(e)
    deferred ??= toDefer($, hasBegun)
    if (!(await deferred).includes(e.tool)) return next(e)
    moved.add(e.tool)
    return { ...(await next(e)), isDeferred: true }
  })

  on('session.compact', async ($, e, next) => {
    const { messages } = await ask($, 'session.compact', { ...e, messages: e.messages.map(slim) })
    const rows = messages?.map(row => (typeof row === 'number' ? e.messages[row] : row))
    return rows?.length && rows.every(Boolean) ? { messages: rows } : next(e)
  })

  on('session.end', async ($, e, next) => {
    deferred = undefined
    hasBegun = false
    prompts.clear()
    await ask($, 'session.end', {})
    return next(e)
  })
}
