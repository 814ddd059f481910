// Splits the time from the end of the agent's work to the end of the task.
const isSetup = ({ step }) => step === 'setup' || step === 'install';
const isOfBase = ({ trial }) => trial?.of === 'base' || trial?.of === 'start';
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** `gateMs` is all that is neither setup nor the base's own trial, so nightq's own work between trials counts. */
export function gateTimes({ attempts, completedAt }) {
  const from = Date.parse(attempts.findLast(({ step }) => step === 'work').endedAt);
  const took = ({ startedAt, endedAt }) => Date.parse(endedAt) - Date.parse(startedAt);
  // What came before the work ended is outside the span, and so must not be taken from it.
  const after = attempts.filter(({ step, startedAt }) => step !== 'work' && Date.parse(startedAt) >= from);
  const ofWork = after.filter((attempt) => !isOfBase(attempt));
  const baseMs = sum(after.filter(isOfBase).map(took));
  const setupMs = sum(ofWork.map((attempt) => (isSetup(attempt) ? took(attempt) : (attempt.trial?.setupMs ?? 0))));
  return {
    gateMs: Date.parse(completedAt) - from - setupMs - baseMs,
    setupMs,
    baseMs,
    keptTrials: ofWork.filter(({ trial }) => trial?.kept).length,
  };
}
