import { randomBytes } from 'node:crypto';
import { contentsOf } from './groups.ts';
import { put, removeAll } from './lifecycle.ts';
import type { Operation } from './operations.ts';
import type { Planned, Template } from './template.ts';
import { ArmError, refusalOf, same, type Problem } from './wire.ts';
import { groupIdOf, type Resource, type World } from './world.ts';

export const isActive = ({ properties }: Resource) => ['Accepted', 'Running'].includes(properties.provisioningState);

/** What a deployment in Complete mode deletes. */
export const surplusOf = (world: World, id: string, { planned }: Template) =>
  contentsOf(world, groupIdOf(id)).filter(
    (it) => !it.managedBy && it.type.split('/').length === 2 && !planned.some((item) => same(item.id, it.id)),
  );

/** Makes each resource once those that it needs are there. After a failure, what was made stays. */
export function rollOut(world: World, deployment: Resource, template: Template): void {
  const { properties } = deployment;
  const entries = new Map<string, any>();
  const running = new Map<string, Pick<Operation, 'endTime' | 'failure'>>();
  const details: Problem[] = [];
  const sabotage = template.planned.length > 0 ? world.faults.takeStackFailure() : undefined;
  world.notes(deployment.id).entries = entries;

  function start({ id, type, name, body }: Planned): void {
    const operationId = randomBytes(8).toString('hex').toUpperCase();
    const targetResource = { id, resourceType: type, resourceName: name };
    const timestamp = new Date().toISOString();
    entries.set(id, {
      id: `${deployment.id}/operations/${operationId}`,
      operationId,
      properties: { provisioningOperation: 'Create', provisioningState: 'Running', timestamp, targetResource },
    });
    const failure = same(sabotage?.type, type)
      ? new ArmError(400, 'BadRequest', sabotage!.reason)
      : refusalOf(() => running.set(id, put(world, id, body()).operation));
    if (failure) running.set(id, { endTime: timestamp, failure });
  }

  function record(id: string, failure?: ArmError): void {
    running.delete(id);
    // A failure after the resource was accepted comes wrapped once more.
    const wrapper = { code: 'ResourceDeploymentFailure', message: "The resource reached the state 'Failed'." };
    const isLate = world.find(id)?.properties.provisioningState === 'Failed';
    const error = failure && (isLate ? { ...wrapper, target: id, details: [failure.problem] } : failure.problem);
    if (error) details.push(error);
    Object.assign(entries.get(id).properties, {
      provisioningState: error ? 'Failed' : 'Succeeded',
      timestamp: new Date().toISOString(),
      statusCode: error ? 'BadRequest' : 'OK',
      statusMessage: error && { status: 'Failed', error },
    });
  }

  function end(): void {
    if (details.length === 0 && same(properties.mode, 'Complete'))
      details.push(...removeAll(world, surplusOf(world, deployment.id, template)));
    const failure = details.length === 0 && refusalOf(() => (properties.outputs = template.outputs()));
    if (failure) details.push({ ...failure.problem, code: 'DeploymentOutputEvaluationFailed' });
    properties.provisioningState = details.length > 0 ? 'Failed' : 'Succeeded';
    properties.timestamp = new Date().toISOString();
    if (details.length === 0) properties.outputResources = template.planned.map(({ id }) => ({ id }));
    else properties.error = { code: 'DeploymentFailed', message: 'At least one operation failed.', details };
  }

  function step(): void {
    if (world.find(deployment.id) !== deployment || !isActive(deployment)) return;
    if (world.faults.stacksHeld) return world.agenda.later(step);
    properties.provisioningState = 'Running';
    for (const [id, { endTime, failure }] of running) if (endTime) record(id, failure);
    const isMade = (id: string) => entries.get(id)?.properties.provisioningState === 'Succeeded';
    for (const item of template.planned) if (!entries.has(item.id) && item.needs.every(isMade)) start(item);
    if (running.size > 0) world.agenda.later(step);
    else end();
  }
  world.agenda.later(step);
}
