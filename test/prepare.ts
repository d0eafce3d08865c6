import { installMoto } from './fakes/aws/install-moto.ts';

try {
  installMoto();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
