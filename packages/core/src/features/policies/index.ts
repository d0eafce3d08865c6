export { describeOrder, faultsOf, tickJson, tickLog, problemsIn } from './report.ts';
export { type Tick, tick } from './tick/tick.ts';
export { keepTicking } from './tick/ticker.ts';
